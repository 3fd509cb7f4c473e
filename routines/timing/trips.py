"""Trips, and the time zone that a member is in at an instant."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Trip:
    """From arriving in `zone` to leaving it. With no `end`, the member stays."""

    zone: ZoneInfo
    start: datetime
    end: datetime | None = None


def zone_at(home: ZoneInfo, trips: Iterable[Trip], instant: datetime) -> ZoneInfo:
    """Where trips overlap, the one that began last counts."""
    current = [t for t in trips if t.start <= instant and (t.end is None or instant < t.end)]
    return max(current, key=lambda trip: trip.start).zone if current else home
