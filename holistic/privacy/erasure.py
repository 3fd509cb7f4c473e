"""Erasing a member: all of it or none, in one transaction."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from django.db import IntegrityError, OperationalError, connection, transaction

from holistic.accounts.models import Member
from holistic.errors import Conflict
from holistic.privacy import admin_log
from holistic.privacy.compaction import clear_remnants
from holistic.privacy.declarations import all_personal_data

ATTEMPTS = 3
BATCH = 500


@dataclass(frozen=True)
class ErasurePreview:
    """What erasing these members would remove, as plain words with counts."""

    members: Sequence[Member]
    own: list[tuple[str, int]]
    shared: list[tuple[str, int]]


def preview_erasure(members: Sequence[Member]) -> ErasurePreview:
    own: Counter[str] = Counter()
    shared: Counter[str] = Counter()
    for each in all_personal_data():
        words = each.called or each.name.replace("_", " ")
        own[words] += each.model._base_manager.filter(**{f"{each.path}__in": members}).count()
        if each.also:
            shared[words] += sum(each.also(member).count() for member in members)
    return ErasurePreview(members, list((+own).items()), list((+shared).items()))


@transaction.atomic
def erase_member(*, member: Member) -> None:
    """Their jobs go too, and a running job can write only while its row stands."""
    for _ in range(ATTEMPTS):
        try:
            _delete_rows(member)
            break
        except (IntegrityError, OperationalError):
            # On PostgreSQL, another request can add a row meanwhile, or deadlock with this one.
            if connection.vendor != "postgresql":
                raise
    else:
        raise Conflict("The member's data kept changing, so nothing was erased. Try again.")
    for table in all_personal_data():
        if table.after_erasure:
            transaction.on_commit(partial(table.after_erasure, member))
    # Once, however many members this transaction erases.
    if not any(clear_remnants in hook for hook in connection.run_on_commit):
        transaction.on_commit(clear_remnants)


@transaction.atomic
def _delete_rows(member: Member) -> None:
    # Every write of a member's data takes their row first, so this waits for those in flight.
    row = Member.objects.filter(pk=member.pk)
    if not row.select_for_update().first():
        return
    admin_log.erase(member)
    for table in all_personal_data():
        if table.before_erasure:
            table.before_erasure(member)
    # One cascade from the member would put every id in memory, and in a single statement.
    for table in reversed(all_personal_data()):
        while pks := list(table.rows(member).order_by().values_list("pk", flat=True)[:BATCH]):
            table.model._base_manager.filter(pk__in=pks).only("pk").delete()
    row.delete()
    if connection.vendor == "postgresql":
        connection.check_constraints()
