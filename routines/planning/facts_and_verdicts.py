"""What the other apps know of a member: constraints, other facts and verdicts."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from django.db.models import Case, When

from holistic.accounts.models import Member
from holistic.jobs.context import JobContext
from holistic.llm import gateway
from holistic.llm.failures import ModelFailure
from memory.facts.extraction_job import extract_facts
from routines.constraints.check import Checker
from routines.constraints.queries import checker_for
from routines.plans.state import Influence
from routines.readiness.assess_notes import assess
from routines.readiness.rule_outcomes import RuleOutcome, assessments, outcomes

# In characters of the prompt. A constraint that does not fit is still checked by code.
CONSTRAINTS_BUDGET = 8_000
FACTS_BUDGET = 4_000
UNREAD = "Their latest messages could not be read for facts, so a new constraint may be missing."


class Stated(NamedTuple):
    id: int
    text: str


@dataclass(frozen=True)
class Knowledge:
    """`facts` are those that the prompt holds, so with no model there are none."""

    checker: Checker
    facts: list[Stated]
    outcomes: list[RuleOutcome]
    has_unread_messages: bool

    @property
    def constraints_shown(self) -> list[str]:
        stated = (Stated(int(c.id), f"{c.key}: {c.value}") for c in self.checker.constraints)
        return [each.text for each in _within(CONSTRAINTS_BUDGET, stated)]

    @property
    def warnings(self) -> list[str]:
        doubts = [f"{outcome}. {outcome.doubt}" for outcome in self.outcomes if outcome.doubt]
        return [UNREAD, *doubts] if self.has_unread_messages else doubts


def catch_up(job_context: JobContext, now: datetime) -> None:
    """Read what the member said since the last look, so that this plan obeys it."""
    waiting = job_context.member.messages.unread().filter(extraction_failures=0)
    if gateway.configured() and waiting.exists():
        # The messages stay unread, and the plan says so.
        with suppress(ModelFailure):
            extract_facts(job_context.member, writing=job_context.writing)
    assess(job_context.member, now, writing=job_context.writing, check=job_context.check)


def knowledge_of(member: Member) -> Knowledge:
    return Knowledge(
        checker=checker_for(member),
        facts=_facts_for_prompt(member) if gateway.configured() else [],
        outcomes=outcomes(assessments().filter(member=member)),
        has_unread_messages=member.messages.unread().exists(),
    )


def as_it_stands(known: Knowledge, member: Member) -> Knowledge:
    """Refresh the constraints, and drop the facts that have been forgotten since they were read."""
    ids = [fact.id for fact in known.facts]
    kept = set(member.facts.filter(pk__in=ids).values_list("pk", flat=True))
    facts = [fact for fact in known.facts if fact.id in kept]
    return replace(known, checker=checker_for(member, known.checker), facts=facts)


def _facts_for_prompt(member: Member) -> list[Stated]:
    """What they like and what is going on say most about a day. Then the newest come first."""
    telling = Case(When(category__in=["preference", "context"], then=0), default=1)
    facts = member.facts.current().exclude(category="constraint")
    rows = facts.order_by(telling, "-stated_at", "-pk").values_list("pk", "key", "value")
    return list(_within(FACTS_BUDGET, (Stated(pk, f"{key}: {value}") for pk, key, value in rows)))


def _within(room: int, facts: Iterable[Stated]) -> Iterator[Stated]:
    for fact in facts:
        if len(fact.text) <= room:
            room -= len(fact.text)
            yield fact


def constraint_influences(checker: Checker) -> list[Influence]:
    return [
        Influence(kind="constraint", text=str(each), ref=each.id, note=checker.describe(each))
        for each in checker.constraints
    ]


def verdict_influence(outcome: RuleOutcome) -> Influence:
    effect = f"A rule gives {outcome.mode} for this." if outcome.mode else ""
    note = f"{outcome.doubt} {effect}".strip() or "No rule sets a mode for this."
    return Influence(kind="verdict", text=str(outcome), ref=str(outcome.assessment.pk), note=note)
