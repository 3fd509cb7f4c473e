"""Updates plans when a fact is forgotten or corrected."""

import json

from django.db.models import Q

from holistic.jobs.models import Job
from holistic.llm.models import ModelCall
from memory.facts.editing import FactChange
from routines.constraints import proposals
from routines.models import PlanRevision, Quote

# With more values than this, a search for each would be slower than clearing every reply.
MOST_SEARCHED = 50
# A long value may be cut short where it is repeated.
SEARCHED_LENGTH = 80
QUOTING = ("routines.plan", proposals.PURPOSE)
UNUSABLE = "The model's reply could not be used."


def forget_in_plans(change: FactChange) -> None:
    """A model's raw reply, and what was wrong with one, are free text that may repeat a fact.

    Those that do are dropped whole.
    """
    member, values = change.member, {fact.value for fact in change.forgotten}
    if not values:
        return
    for table in (member.plans, PlanRevision.objects.filter(plan__member=member)):
        table.exclude(raw_reply="").filter(_repeats("raw_reply", values)).update(raw_reply="")
    calls = ModelCall.objects.filter(member=member, purpose__in=QUOTING).exclude(detail="")
    calls.filter(_repeats("detail", values)).update(detail=UNUSABLE)
    failed = member.jobs.filter(kind="routines.generate", error__isnull=False)
    jobs = list(failed.filter(_repeats("error__detail", values)).only("error"))
    for job in jobs:
        job.error = {**(job.error or {}), "detail": UNUSABLE}
    Job.objects.bulk_update(jobs, ["error"])


def _repeats(field: str, values: set[str]) -> Q:
    found = Q()
    for value in values if len(values) <= MOST_SEARCHED else ():
        start = value[:SEARCHED_LENGTH]
        # SQLite ignores the case of ASCII letters only, and JSON may escape the others.
        for cased in {start, start.lower(), start.capitalize()}:
            escaped = (json.dumps(cased, ensure_ascii=only)[1:-1] for only in (True, False))
            for written in {cased, *escaped}:
                found |= Q(**{f"{field}__icontains": written})
    return found


def follow_correction(change: FactChange) -> None:
    """Move a corrected fact's quotes to its history, so that they are deleted with that."""
    values = {fact.pk: fact.value_match for fact in change.added}
    for old in change.removed:
        if values.get(old.pk, old.value_match) != old.value_match:
            earlier = old.history.filter(value_match=old.value_match).latest("pk")
            Quote.objects.filter(fact=old).update(fact=earlier)
