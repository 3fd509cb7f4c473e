"""Every change to a member's sleep."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from holistic.accounts.members import lock_member
from holistic.accounts.models import Member
from holistic.errors import Invalid
from routines.models.sleep import Sleep
from routines.sleep.records import Merged, Record, merge, sleep_span
from routines.timing.clock import Span

_FIELDS = ["starts_at", "ends_at", "day", "is_nap", "minutes_asleep", "score", "source"]


@dataclass(frozen=True)
class Changes:
    added: int
    updated: int


@transaction.atomic
def record_sleep(*, member: Member, records: Sequence[Record]) -> Changes:
    """Merge records with what is stored, and settle again which sleeps are nights."""
    lock_member(member)
    rows = list(Sleep.objects.filter(member=member).order_by("-starts_at"))
    merged = merge([*map(_record, rows), *records], member.zone)
    added, updated, absorbed = [], [], []
    for sleep in merged:
        within = []
        while rows and rows[-1].starts_at < sleep.record.span.end:
            within.append(rows.pop())
        fresh = _row(member, sleep)
        if not within:
            added.append(fresh)
        elif any(getattr(fresh, name) != getattr(within[0], name) for name in _FIELDS):
            fresh.pk = within[0].pk
            updated.append(fresh)
        absorbed += within[1:]
    for row in absorbed:
        row.delete()
    Sleep.objects.bulk_create(
        [*updated, *added],
        batch_size=500,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=_FIELDS,
    )
    return Changes(len(added), len(updated))


def add_sleep(*, member: Member, start: datetime, end: datetime, score: int | None = None) -> Sleep:
    """The night or nap that it becomes part of. Times with no offset are the member's."""
    try:
        span = sleep_span(start, end, member.zone)
    except ValueError as error:
        raise Invalid({"end": str(error)}) from None
    with transaction.atomic():
        record_sleep(member=member, records=[Record(span, "manual", score=score)])
        return Sleep.objects.get(member=member, starts_at__lte=span.start, ends_at__gte=span.end)


@transaction.atomic
def delete_sleep(*, sleep: Sleep) -> None:
    """A nap becomes that day's night if the night is deleted."""
    sleep.delete()
    record_sleep(member=sleep.member, records=[])


def _record(row: Sleep) -> Record:
    return Record(Span(row.starts_at, row.ends_at), row.source, row.minutes_asleep, row.score)


def _row(member: Member, sleep: Merged) -> Sleep:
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
    )
