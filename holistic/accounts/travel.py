"""Where members are when they are away from home. The app that keeps trips registers here."""

from collections.abc import Callable
from datetime import datetime
from zoneinfo import ZoneInfo

ZoneAt = Callable[[datetime], ZoneInfo]
Finder = Callable[[int, ZoneInfo], ZoneAt]
"""Given a member's primary key and home zone, it gives their zone at any instant."""

_finders: list[Finder] = []


def find_zones_with(finder: Finder) -> None:
    _finders[:] = [finder]


def zones_of(member_id: int | None, home: ZoneInfo) -> ZoneAt:
    return _finders[0](member_id, home) if _finders and member_id else lambda _: home
