"""Whether a link that the model wants opened lies under one that staff allowed."""

import re
from urllib.parse import unquote

MAX_LINK_LENGTH = 2000
# Browsers read a backslash as a slash and climb out of a path on "..", even when it is escaped.
ESCAPES = re.compile(r"\\|/\.\.(?:[/?#]|$)")


def is_under(link: str, prefix: str) -> bool:
    if len(link) > MAX_LINK_LENGTH or not link.isprintable() or ESCAPES.search(unquote(link)):
        return False
    scheme, colon, rest = link.partition(":")
    allowed_scheme, _, allowed = prefix.partition(":")
    if not colon or scheme.lower() != allowed_scheme.lower() or not rest.startswith(allowed):
        return False
    # The prefix must end at a boundary, or example.org would allow example.org.evil.test.
    return prefix[-1] in ":/?=&#" or rest[len(allowed) :][:1] in ("", "/", "?", "#")
