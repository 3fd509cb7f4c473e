"""Adding and deleting one sleep."""

from datetime import datetime

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.errors import Invalid
from routines.models.sleep import Sleep, known_as
from routines.profiles.refit import request_refit
from routines.sleep.compare_with_stored import FIELDS, changes_from, row_for
from routines.sleep.importing import abandon_imports
from routines.sleep.merge_records import SleepRecord, sleep_span
from routines.timing.local_time import Span, zoned


def add_sleep(*, member: Member, start: datetime, end: datetime, score: int | None = None) -> Sleep:
    """Return the night or nap that it becomes part of. Times with no offset are the member's."""
    try:
        span = sleep_span(start, end, member.zone_at(zoned(end, member.zone)))
    except ValueError as error:
        raise Invalid({"end": str(error)}) from None
    with member_transaction(member):
        _merge(member, [SleepRecord(span, "manual", score=score)], around=span)
        return member.sleeps.filter(starts_at__lte=span.start).latest("starts_at")


def delete_sleep(*, sleep: Sleep) -> None:
    """A nap becomes that day's night if the night is deleted."""
    with member_transaction(sleep.member):
        # An import may have lengthened it since it was loaded.
        if stored := sleep.member.sleeps.filter(known_as(sleep.public_id)).first():
            stored.delete()
            _merge(sleep.member, [], around=Span(stored.starts_at, stored.ends_at))


def _merge(member: Member, records: list[SleepRecord], *, around: Span) -> None:
    # An import that is under way worked from the rows as they were, so it must start again.
    abandon_imports(member)
    changes = changes_from(member, records, around=around)
    Sleep.with_hidden.filter(pk__in=changes.absorbed).delete()
    rows = [row_for(member, sleep) for sleep in changes.added]
    rows += [row_for(member, sleep, id=pk) for pk, sleep in changes.updated.items()]
    Sleep.with_hidden.bulk_create(
        rows, update_conflicts=True, unique_fields=["id"], update_fields=FIELDS
    )
    request_refit(member, "sleep was recorded" if records else "a sleep was deleted")
