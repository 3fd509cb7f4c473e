"""Erasing a member: all of it or none, in one transaction."""

from functools import partial

from django.db import IntegrityError, OperationalError, connection, transaction

from holistic.accounts.models import Member
from holistic.errors import Conflict
from holistic.privacy import admin_log
from holistic.privacy.declarations import all_holdings
from holistic.privacy.remnants import clear_remnants

ATTEMPTS = 3
BATCH = 500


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
    for holding in all_holdings():
        if holding.after_erasure:
            transaction.on_commit(partial(holding.after_erasure, member))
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
    # One cascade from the member would put every id in memory, and in a single statement.
    for holding in reversed(all_holdings()):
        while pks := list(holding.rows(member).order_by().values_list("pk", flat=True)[:BATCH]):
            holding.model._base_manager.filter(pk__in=pks).only("pk").delete()
    row.delete()
    if connection.vendor == "postgresql":
        connection.check_constraints()
