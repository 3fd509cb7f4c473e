"""Admin's log. It copies a row's label, outlives the row, and has no foreign key to it."""

from collections.abc import Iterator
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import QuerySet

from holistic.accounts.models import Member
from holistic.database.batches import batched
from holistic.privacy.declarations import PersonalData, all_personal_data

BATCH = 500
NO_LABEL = "(deleted)"


def exported(member: Member) -> list[dict[str, Any]]:
    entries = [
        entry
        for table, logged, ids in _logged()
        for entry in logged.filter(object_id__in=_among(table.rows(member), ids))
    ]
    return [
        {
            "at": entry.action_time,
            "action": entry.get_action_flag_display(),
            "about": entry.object_repr,
            "change": entry.get_change_message(),
        }
        for entry in sorted(entries, key=lambda entry: entry.pk)
    ]


def erase(member: Member) -> None:
    """Call this while the member's rows still exist.

    An entry about a row that is already gone may be anyone's, so it stays and loses its words.
    """
    for table, logged, ids in _logged():
        logged.filter(object_id__in=_among(table.rows(member), ids)).delete()
        gone = set(ids) - _among(table.model._base_manager.all(), ids)
        logged.filter(object_id__in=gone).update(object_repr=NO_LABEL, change_message="")


def _logged() -> Iterator[tuple[PersonalData, QuerySet[LogEntry], list[str]]]:
    """For each table that holds members' rows: its entries, and a batch of the ids in them."""
    tables = {
        each.model: each for each in [PersonalData("member", Member, "pk"), *all_personal_data()]
    }
    for kind in ContentType.objects.filter(pk__in=LogEntry.objects.values("content_type")):
        model = kind.model_class()
        if model and (table := tables.get(model._meta.concrete_model or model)):
            logged = LogEntry.objects.filter(content_type=kind)
            ids = sorted({pk for pk in logged.values_list("object_id", flat=True) if pk})
            for batch in batched(ids, BATCH):
                yield table, logged, batch


def _among(rows: QuerySet[Any], ids: list[str]) -> set[str]:
    return set(map(str, rows.filter(pk__in=ids).values_list("pk", flat=True)))
