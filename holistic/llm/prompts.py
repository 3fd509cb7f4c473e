"""Prompts are files: Django templates in an app's `prompts` folder, with no HTML escaping."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from django.template import Context, Engine, Template

_ENGINE = Engine(autoescape=False)
# A tag on a line of its own leaves no empty line behind.
_LONE_TAG = re.compile(r"^[ \t]*(\{%[^%]*%\})[ \t]*\n", re.MULTILINE)


@cache
def _template(app: str, name: str) -> Template:
    source = (files(app) / "prompts" / name).read_text(encoding="utf-8")
    return _ENGINE.from_string(_LONE_TAG.sub(r"\1", source))


def render(app: str, name: str, /, **values: Any) -> str:
    """Fill in `<app>/prompts/<name>`. Values are inserted as text, never read as template code."""
    return _template(app, name).render(Context(values, autoescape=False, use_l10n=False)).strip()
