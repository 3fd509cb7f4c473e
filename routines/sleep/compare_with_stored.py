"""Works out what new records would change among a member's stored sleeps. It writes nothing."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta
from typing import Any
from uuid import UUID

from pydantic import TypeAdapter

from holistic.accounts.models import Member
from holistic.tables.rows import Check, checked
from routines.models.sleep import Sleep
from routines.sleep.merge_records import MergedSleep, SleepRecord, merge
from routines.timing.local_time import Span
from routines.timing.nights_and_naps import LONGEST_WAKING, MIN_NIGHT_MINUTES

FIELDS = ["starts_at", "ends_at", "day", "is_nap", "minutes_asleep", "score", "source", "parts"]
# A stored day is in the zone that the member had then.
_ZONES_APART = timedelta(days=2)
# A record may join a short sleep, which is then long enough to join the next.
_REACH = 3 * LONGEST_WAKING
_PARTS = TypeAdapter(tuple[SleepRecord, ...])
_TYPED = {"manual", "file"}


@dataclass
class SleepChanges:
    added: list[MergedSleep] = field(default_factory=list)
    updated: dict[UUID, MergedSleep] = field(default_factory=dict)
    absorbed: list[UUID] = field(default_factory=list)


def changes_from(
    member: Member, records: Sequence[SleepRecord], *, around: Span, check: Check = lambda: None
) -> SleepChanges:
    """Merge records that lie within `around`, and decide again which sleeps there are nights."""
    stored = _stored_near(member, around, check)
    near = [*records, *(part for _, sleep in stored for part in sleep.parts)]
    if any(record.offset_abroad is not None for record in near):
        stored = _stored_near(member, around, check, is_abroad=True)
    known = [part for _, sleep in reversed(stored) for part in sleep.parts]
    changes = SleepChanges()
    for sleep in checked(merge(_corrected(known, records, check), member.zones(), check), check):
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
    is_plain = len(sleep.parts) == 1 and not record.is_marked_nap and record.offset_abroad is None
    return Sleep(
        member=member,
        starts_at=record.span.start,
        ends_at=record.span.end,
        day=sleep.day,
        is_nap=sleep.is_nap,
        minutes_asleep=record.minutes_asleep,
        score=record.score,
        source=record.source,
        parts=None if is_plain else _PARTS.dump_python(sleep.parts, mode="json"),
        **more,
    )


def _corrected(
    known: list[SleepRecord], records: Sequence[SleepRecord], check: Check
) -> list[SleepRecord]:
    """The known records that still stand, followed by the new ones."""
    by_start = sorted(records, key=lambda record: record.span.start)
    starts = [record.span.start for record in by_start]
    longest = max((each.span.end - each.span.start for each in records), default=timedelta())
    repeated = set(known).intersection(records)
    scores = {}
    standing = []
    for old in checked(known, check):
        near = slice(
            bisect_left(starts, old.span.start - longest), bisect_right(starts, old.span.end)
        )
        new = next((each for each in by_start[near] if _corrects(each, old)), None)
        if new is None or old in repeated:
            standing.append(old)
        elif new.score is None and old.score is not None:
            scores[new] = old.score
    fresh = (record for record in records if record not in repeated)
    return standing + [replace(new, score=scores[new]) if new in scores else new for new in fresh]


def _corrects(new: SleepRecord, old: SleepRecord) -> bool:
    """Whether it is the same source's new word on the same sleep, and not one more piece of it."""
    if new.source != old.source and not {new.source, old.source} <= _TYPED:
        return False
    shared = min(new.span.end, old.span.end) - max(new.span.start, old.span.start)
    longer = max(each.span.end - each.span.start for each in (new, old))
    is_inside = old.span.start < new.span.start and new.span.end <= old.span.end
    is_night_inside = is_inside and new.span.minutes >= MIN_NIGHT_MINUTES
    return new.span.start == old.span.start or 2 * shared > longer or is_night_inside


def _stored_near(
    member: Member, span: Span, check: Check, *, is_abroad: bool = False
) -> list[tuple[UUID, MergedSleep]]:
    """Newest first: those that could join a sleep in `span`, and all others of their days."""
    sleeps, zone_at = Sleep.objects.filter(member=member), member.zones()
    last = sleeps.filter(starts_at__lt=span.end + _REACH).order_by("-starts_at").first()
    start, end = span.start - _REACH, max(span.end, last.ends_at if last else span.end)
    first_day, last_day = (at.astimezone(zone_at(at)).date() for at in (start, end))
    rows = sleeps.filter(day__range=(first_day - _ZONES_APART, last_day + _ZONES_APART))
    # A day abroad does not run from midnight to midnight at home.
    if not is_abroad:
        rows = rows.filter(
            ends_at__gte=datetime.combine(first_day, time.min, zone_at(start)),
            ends_at__lt=datetime.combine(last_day + timedelta(days=1), time.min, zone_at(end)),
        )
    found = rows.values_list("pk", *FIELDS).iterator()
    stored = []
    for pk, start, end, day, is_nap, minutes, score, source, listed in checked(found, check):
        parts = _PARTS.validate_python(listed or ())
        is_marked = is_nap and any(part.is_marked_nap for part in parts)
        offset = parts[0].offset_abroad if len(parts) == 1 else None
        record = SleepRecord(Span(start, end), source, minutes, score, is_marked, offset)
        stored.append((pk, MergedSleep(record, day, is_nap, parts or (record,))))
    return sorted(stored, key=lambda each: each[1].record.span.start, reverse=True)
