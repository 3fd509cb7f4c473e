"""A calendar's address lets anyone read it, so it is stored encrypted and never shown."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from django.conf import settings

from holistic.errors import Invalid
from holistic.outbound.addresses import AddressRefused, check_url, is_local


def checked_address(url: str) -> tuple[str, str]:
    """The address to ask, and its host. webcal means https, except on a private network."""
    url = url.strip()
    with suppress(ValueError):
        if webcal := re.match(r"webcal(s?)(?=://)", url, re.IGNORECASE):
            is_plain = not webcal[1] and is_local(urlsplit(url).hostname or "")
            url = ("http" if is_plain else "https") + url[webcal.end() :]
    try:
        return url, check_url(url, allow_private=settings.HOLISTIC_ALLOW_PRIVATE_URLS).host
    except AddressRefused as refusal:
        raise Invalid({"url": refusal.detail}) from None
