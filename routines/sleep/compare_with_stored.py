"""Works out what new records would change among a member's stored sleeps. It writes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from typing import Any
from uuid import UUID

from holistic.accounts.models import Member
from holistic.tables.rows import Check, checked
from routines.models.sleep import Sleep
from routines.sleep.merge_records import MergedSleep, Record, merge
from routines.timing.local_time import Span
from routines.timing.nights_and_naps import SAME_SLEEP_GAP

FIELDS = ["starts_at", "ends_at", "day", "is_nap", "minutes_asleep", "score", "source"]
# A stored day is in the zone that the member had then.
_ZONES_APART = timedelta(days=2)


@dataclass
class SleepChanges:
    added: list[MergedSleep] = field(default_factory=list)
    updated: dict[UUID, MergedSleep] = field(default_factory=dict)
    absorbed: list[UUID] = field(default_factory=list)


def changes_from(
    member: Member, records: Sequence[Record], *, around: Span, check: Check = lambda: None
) -> SleepChanges:
    """Merge records that lie within `around`, and decide again which sleeps there are nights."""
    stored = _stored_near(member, around, check)
    known = [sleep.record for _, sleep in stored]
    changes = SleepChanges()
    for sleep in checked(merge([*known, *records], member.zones(), check), check):
        within = []
        while stored and stored[-1][1].record.span.start < sleep.record.span.end:
            within.append(stored.pop())
        if not within:
            changes.added.append(sleep)
        elif within[0][1] != sleep:
            changes.updated[within[0][0]] = sleep
        changes.absorbed += [pk for pk, _ in within[1:]]
    return changes


def row_for(member: Member, sleep: MergedSleep, **more: Any) -> Sleep:
    record = sleep.record
    return Sleep(
        member=member,
        starts_at=record.span.start,
        ends_at=record.span.end,
        day=sleep.day,
        is_nap=sleep.is_nap,
        minutes_asleep=record.minutes_asleep,
        score=record.score,
        source=record.source,
        **more,
    )


def _stored_near(member: Member, span: Span, check: Check) -> list[tuple[UUID, MergedSleep]]:
    """Newest first: those that could join a sleep in `span`, and all others of their days."""
    sleeps, zone_at = Sleep.objects.filter(member=member), member.zones()
    last = sleeps.filter(starts_at__lt=span.end + SAME_SLEEP_GAP).order_by("-starts_at").first()
    start, end = span.start - SAME_SLEEP_GAP, max(span.end, last.ends_at if last else span.end)
    first_day, last_day = (at.astimezone(zone_at(at)).date() for at in (start, end))
    rows = sleeps.filter(
        day__range=(first_day - _ZONES_APART, last_day + _ZONES_APART),
        ends_at__gte=datetime.combine(first_day, time.min, zone_at(start)),
        ends_at__lt=datetime.combine(last_day + timedelta(days=1), time.min, zone_at(end)),
    )
    found = rows.values_list("pk", *FIELDS).iterator()
    stored = [
        (pk, MergedSleep(Record(Span(start, end), source, minutes, score), day, is_nap))
        for pk, start, end, day, is_nap, minutes, score, source in checked(found, check)
    ]
    return sorted(stored, key=lambda each: each[1].record.span.start, reverse=True)
