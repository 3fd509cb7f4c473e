"""Who sees what is about members: their own notes, and subjects that are their ids."""

from functools import partial
from typing import TypeVar

from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.http import HttpRequest

from formulas.models import Comparison, Dataset, Document, Label, Reading, Run, Verdict
from formulas.models.datasets import ONE_SUBJECT
from holistic.jobs.admin import OPEN_TO
from holistic.staff.access_log import SUBJECTS, WHOLES
from holistic.staff.reach import RULES, others_members, reachable

Row = TypeVar("Row", bound=Model)

HOLDS_FILES = "formulas.add_dataset"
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


_SUBJECT_OF: dict[type[Model], str] = {
    Document: "subject",
    Label: "document__subject",
    Reading: "document__subject",
    Verdict: "subject",
}
_DATASET_OF: dict[type[Model], str] = {Dataset: "pk", Run: "dataset", Comparison: "after__dataset"}


def _naming_no_others(model: type[Model], request: HttpRequest) -> Q:
    """A dataset or a run lists and counts all its subjects, so one stranger closes it to a coach.

    Whoever uploads datasets holds their files, and sees them whole.
    """
    if request.user.has_perm(HOLDS_FILES):
        return Q()
    others = others_members(request).exclude(user_id=ONE_SUBJECT)
    if model in _SUBJECT_OF:
        return Q(~Exists(others.filter(user_id=OuterRef(_SUBJECT_OF[model]))))
    documents = Document.objects.filter(dataset=OuterRef(_DATASET_OF[model]))
    return Q(~Exists(documents.filter(subject__in=others.values("user_id"))))


RULES.update({model: partial(_naming_no_others, model) for model in _MEMBER_OF})
SUBJECTS.update(_SUBJECT_OF)
WHOLES.update({Dataset: "documents__subject", Run: "verdicts__subject"})
WHOLES[Comparison] = "after__verdicts__subject"
OPEN_TO["formulas"] = HOLDS_FILES


def readable(request: HttpRequest, rows: QuerySet[Row]) -> QuerySet[Row]:
    """A member's own notes also take the permission for messages."""
    rows = reachable(request, rows)
    if request.user.has_perm(MAY_READ_NOTES):
        return rows
    return rows.filter(**{_MEMBER_OF[rows.model]: None})


def may_label(request: HttpRequest, dataset: Dataset) -> bool:
    """Whoever resolves alerts may label a member's own notes, which is how one is settled."""
    is_coach = dataset.member_id is not None and request.user.has_perm("alerts.change_alert")
    return is_coach or request.user.has_perm("formulas.add_label")
