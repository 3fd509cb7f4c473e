"""What the other apps know of a member: constraints, other facts and verdicts."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Case, When

from holistic.accounts.models import Member
from holistic.jobs.context import JobContext
from holistic.llm import gateway
from holistic.llm.failures import ModelFailure
from memory.facts.extraction_job import extract_facts
from routines.constraints.member_limits import MemberLimits
from routines.constraints.queries import limits_for
from routines.plans.state import Influence
from routines.readiness.assess_notes import assess
from routines.readiness.rule_outcomes import RuleOutcome, assessments, outcomes

# In characters of the prompt.
FACTS_BUDGET = 4_000
UNREAD = "Their latest messages could not be read for facts, so a new constraint may be missing."


class Stated(NamedTuple):
    id: int
    key: str
    value: str

    @property
    def text(self) -> str:
        return f"{self.key}: {self.value}"


@dataclass(frozen=True)
class Knowledge:
    """`facts` are those that the prompt holds. `tastes` are read for likes and goals."""

    limits: MemberLimits
    facts: list[Stated]
    tastes: list[Stated]
    outcomes: list[RuleOutcome]
    has_unread_messages: bool

    @property
    def warnings(self) -> list[str]:
        doubts = [f"{outcome}. {outcome.doubt}" for outcome in self.outcomes if outcome.doubt]
        return [UNREAD, *doubts] if self.has_unread_messages else doubts


def catch_up(job_context: JobContext, now: datetime) -> None:
    """Read what the member said since the last look, so that this plan obeys it."""
    waiting = job_context.member.messages.unread().filter(extraction_failures=0)
    if gateway.configured("chat") and waiting.exists():
        # The messages stay unread, and the plan says so.
        with suppress(ModelFailure):
            extract_facts(job_context.member, writing=job_context.writing)
    assess(job_context.member, now, writing=job_context.writing, check=job_context.check)


def knowledge_of(member: Member) -> Knowledge:
    """What they like and what is going on say most about a day. Then the newest come first."""
    limits = limits_for(member)
    telling = Case(When(category="preference", then=0), When(category="context", then=1), default=2)
    others = member.facts.current().exclude(category="constraint")
    others = others.exclude(pk__in=[each.id for each in limits.constraints])
    rows = others.order_by(telling, "-stated_at", "-pk").values_list(
        "pk", "key", "value", "category"
    )
    stated = {Stated(pk, key, value): category for pk, key, value, category in rows}
    tastes = (
        e for e, category in stated.items() if category == "preference" or "goal" in e.key.lower()
    )
    return Knowledge(
        limits=limits,
        facts=list(_within(FACTS_BUDGET, stated)) if gateway.configured("plans") else [],
        tastes=list(_within(FACTS_BUDGET, tastes)),
        outcomes=outcomes(assessments().filter(member=member)),
        has_unread_messages=member.messages.unread().exists(),
    )


def _within(room: int, facts: Iterable[Stated]) -> Iterator[Stated]:
    for fact in facts:
        if len(fact.text) <= room:
            room -= len(fact.text)
            yield fact


def constraint_influences(limits: MemberLimits) -> list[Influence]:
    return [
        Influence(kind="constraint", text=str(each), ref=each.id, note=each.describe())
        for each in limits.constraints
    ]


def verdict_influence(outcome: RuleOutcome) -> Influence:
    effect = f"A rule gives {outcome.mode} for this." if outcome.mode else ""
    note = f"{outcome.doubt} {effect}".strip() or "No rule sets a mode for this."
    return Influence(kind="verdict", text=str(outcome), ref=str(outcome.assessment.pk), note=note)
