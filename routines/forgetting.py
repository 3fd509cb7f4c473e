"""A fact that is forgotten also leaves the explanations of the plans that it shaped."""

from typing import Any

from django.db.models import TextField, Value
from django.db.models.functions import Replace

from memory.facts import FactChange
from memory.models import Fact
from routines.models import Plan, PlanRevision, TimeBlock

FORGOTTEN = "(since forgotten)"
FACT_KINDS = ("constraint", "fact")


def forget_in_plans(change: FactChange) -> None:
    """Revisions are rewritten too, or restoring one would bring the words back."""
    member = change.member
    removed = {fact.pk for fact in change.removed}
    if Fact.objects.filter(pk__in=removed).count() == len(removed):
        return
    kept = {str(pk) for pk in Fact.objects.filter(member=member).values_list("pk", flat=True)}
    revisions = PlanRevision.objects.filter(plan__member=member)
    for pk, influences in list(revisions.values_list("pk", "snapshot__influences")):
        if gone := [i for i in influences if _is_gone(i, kept)]:
            _rewrite(revisions.get(pk=pk), gone)


def _is_gone(influence: dict[str, Any], kept: set[str]) -> bool:
    return influence["kind"] in FACT_KINDS and influence["ref"] not in kept


def _rewrite(revision: PlanRevision, gone: list[dict[str, Any]]) -> None:
    texts = sorted((influence["text"] for influence in gone), key=len, reverse=True)
    snapshot = revision.snapshot
    snapshot["influences"] = [each for each in snapshot["influences"] if each not in gone]
    snapshot["warnings"] = [_without(texts, warning) for warning in snapshot["warnings"]]
    for block in snapshot["blocks"]:
        block["connection_to_insights"] = _without(texts, block["connection_to_insights"])
    revision.save(update_fields=["snapshot"])
    current = Plan.objects.filter(pk=revision.plan_id, revision=revision.number)
    if current.update(influences=snapshot["influences"], warnings=snapshot["warnings"]):
        for text in texts:
            insights = Replace(
                "connection_to_insights", Value(text), Value(FORGOTTEN), output_field=TextField()
            )
            TimeBlock.objects.filter(plan=revision.plan_id).update(connection_to_insights=insights)


def _without(texts: list[str], sentence: str) -> str:
    for text in texts:
        sentence = sentence.replace(text, FORGOTTEN)
    return sentence
