"""Seeing a dataset of one member's own words, or its runs, takes the permission for messages."""

from typing import TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest

from formulas.models import Comparison, Dataset, Document, Label, Reading, Run, Verdict

Row = TypeVar("Row", bound=Model)

MAY_READ_NOTES = "memory.view_message"
_MEMBER_OF: dict[type[Model], str] = {
    Dataset: "member",
    Document: "dataset__member",
    Label: "document__dataset__member",
    Reading: "document__dataset__member",
    Run: "dataset__member",
    Verdict: "run__dataset__member",
    Comparison: "after__dataset__member",
}


def readable(request: HttpRequest, rows: QuerySet[Row]) -> QuerySet[Row]:
    if request.user.has_perm(MAY_READ_NOTES):
        return rows
    return rows.filter(**{_MEMBER_OF[rows.model]: None})


def may_label(request: HttpRequest, dataset: Dataset) -> bool:
    """Whoever resolves alerts may label a member's own notes, which is how one is settled."""
    is_coach = dataset.member_id is not None and request.user.has_perm("alerts.change_alert")
    return is_coach or request.user.has_perm("formulas.add_label")
