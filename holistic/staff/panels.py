"""Panels that each app adds to the home page and the member page, from its admin package."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import URLPattern
from django.utils.safestring import SafeString

Build = TypeVar("Build", bound=Callable[..., Mapping[str, Any] | None])


@dataclass(frozen=True)
class Panel:
    template: str
    permission: str
    order: int
    build: Callable[..., Mapping[str, Any] | None]


class Panels:
    def __init__(self) -> None:
        self._panels: list[Panel] = []

    def add(self, template: str, *, permission: str, order: int) -> Callable[[Build], Build]:
        """Declare a function that gives the template's context, or None to leave the panel out."""

        def declare(build: Build) -> Build:
            self._panels.append(Panel(template, permission, order, build))
            return build

        return declare

    def render(self, request: HttpRequest, **subject: Any) -> list[SafeString]:
        return [
            render_to_string(panel.template, {**subject, **context}, request)
            for panel in sorted(self._panels, key=lambda panel: panel.order)
            if request.user.has_perm(panel.permission)
            and (context := panel.build(request, **subject)) is not None
        ]


HOME = Panels()
"""Each is called as `build(request, now=…)`. Alerts are at 0, messages at 2 and days at 5."""
OPERATIONS = Panels()
"""The operator's page. Each is called as `build(request, now=…)`."""
MEMBER = Panels()
"""Each is called as `build(request, member=…, now=…)`."""
MEMBER_URLS: list[URLPattern] = []
"""Views that those panels post to, mounted beside the member page."""
SITE_URLS: list[URLPattern] = []
"""Pages that belong to no table, mounted under /admin/."""
