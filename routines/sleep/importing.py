"""Stores any number of sleeps in short transactions, and makes them take effect in one.

New rows are written hidden, and the rows that they replace are marked. Setting the import's state
to done then shows the first and hides the second. The clean-up that follows changes nothing that a
reader sees.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import chain

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.database.batches import Writing, change_in_batches, delete_rows, write_in_batches
from holistic.errors import Conflict, NotFound
from holistic.tables.rows import Check, checked
from routines.models.sleep import Sleep, SleepImport
from routines.profiles.refit import request_refit
from routines.sleep.compare_with_stored import SleepChanges, changes_from, row_for
from routines.sleep.merge_records import SleepRecord
from routines.timing.local_time import Span

BATCH = 100
MARKS_AT_ONCE = 250
ATTEMPTS = 5
ABANDONED_AFTER = timedelta(hours=6)

State = SleepImport.State


class _Overtaken(Exception):
    """The member's sleep changed while the import was being written."""


@contextmanager
def importing_sleep(
    member: Member, records: Sequence[SleepRecord], *, writing: Writing, check: Check = lambda: None
) -> Iterator[SleepChanges]:
    """The block runs in the transaction in which the records take effect.

    `writing` must hold the member.
    """
    for _ in range(ATTEMPTS):
        with suppress(_Overtaken), _attempt(member, writing) as begun:
            changes = _write_hidden(begun, records, writing, check)
            with _still_current(begun, writing):
                begun.state = State.DONE
                begun.save()
                if changes.added or changes.updated or changes.absorbed:
                    request_refit(member, "sleep was imported")
                yield changes
            with suppress(NotFound):  # The member may have been erased since.
                _clean_up(begun, partial(member_transaction, member))
            return
    raise Conflict("The member's sleep kept changing, so nothing was imported. Try again.")


def abandon_imports(member: Member) -> None:
    """Call it while holding the member."""
    member.sleep_imports.filter(state=State.WRITING).update(state=State.ABANDONED)


def clean_up_imports(now: datetime) -> None:
    """Clear up after imports that failed, were cancelled, or whose worker was killed."""
    recent = {"state": State.WRITING, "created_at__gt": now - ABANDONED_AFTER}
    for left in SleepImport.objects.exclude(**recent).select_related("member"):
        with suppress(NotFound, SleepImport.DoesNotExist):
            with member_transaction(left.member):
                _abandon(left)
                left.refresh_from_db(fields=["state"])
            _clean_up(left, partial(member_transaction, left.member))


@contextmanager
def _attempt(member: Member, writing: Writing) -> Iterator[SleepImport]:
    """Start an import. A row holds only one import's marks, so earlier ones are cleared."""
    with writing():
        abandon_imports(member)
        earlier = list(member.sleep_imports.all())
        begun = SleepImport.objects.create(member=member)
    try:
        for each in earlier:
            _clean_up(each, writing)
        yield begun
    except BaseException:  # A cancelled job is not an Exception.
        # Its rows are left to `clean_up_imports`, so that the worker is free at once.
        _abandon(begun)
        raise


def _abandon(begun: SleepImport) -> None:
    _unfinished(begun).update(state=State.ABANDONED)


def _unfinished(begun: SleepImport) -> QuerySet[SleepImport]:
    return SleepImport.objects.filter(pk=begun.pk, state=State.WRITING)


@contextmanager
def _still_current(begun: SleepImport, writing: Writing) -> Iterator[None]:
    with writing():
        if not _unfinished(begun).exists():
            raise _Overtaken
        yield


def _write_hidden(
    begun: SleepImport, records: Sequence[SleepRecord], writing: Writing, check: Check
) -> SleepChanges:
    member, current = begun.member, partial(_still_current, begun, writing)
    around = Span(min(r.span.start for r in records), max(r.span.end for r in records))
    changes = changes_from(member, records, around=around, check=check)
    rows = chain(
        (row_for(member, sleep, added_by=begun) for sleep in changes.added),
        (row_for(member, s, added_by=begun, replaces=pk) for pk, s in changes.updated.items()),
    )
    write_in_batches(
        checked(rows, check), Sleep.with_hidden.bulk_create, size=BATCH, writing=current
    )
    write_in_batches(
        chain(changes.updated, changes.absorbed),
        lambda pks: Sleep.with_hidden.filter(pk__in=pks).update(removed_by=begun),
        size=MARKS_AT_ONCE,
        writing=current,
    )
    return changes


def _clean_up(ended: SleepImport, writing: Writing) -> None:
    """Remove an ended import's marks. It is safe to stop midway, or to run twice at once."""
    added = Sleep.with_hidden.filter(added_by=ended)
    removed = Sleep.with_hidden.filter(removed_by=ended)
    in_batches = partial(change_in_batches, size=MARKS_AT_ONCE, writing=writing)
    if ended.state == State.DONE:
        in_batches(removed, delete_rows)
        plain = {"id": Coalesce("replaces", "id"), "replaces": None, "added_by": None}
        in_batches(added, lambda rows: rows.update(**plain))
    else:
        in_batches(added, delete_rows)
        in_batches(removed, lambda rows: rows.update(removed_by=None))
    with writing():
        SleepImport.objects.filter(pk=ended.pk).delete()
