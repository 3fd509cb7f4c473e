"""A model's proposal of limits for constraints that need review. It can only tighten them."""

from datetime import timedelta
from typing import Literal

from pydantic import BaseModel

from holistic.accounts.actors import SYSTEM
from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.jobs.context import JobContext
from holistic.jobs.queue import enqueue_once
from holistic.jobs.registry import NoInput, job
from holistic.llm import gateway
from holistic.llm.failures import ModelFailure
from holistic.llm.prompts import render
from holistic.llm.quota import allowed_calls
from memory.facts.editing import note_limits
from routines.common.choices import Effort
from routines.constraints.limits import STRAINS, Limits, Strain
from routines.constraints.queries import current_table, standings_in
from routines.constraints.standing import Standing
from routines.constraints.table import EATING
from routines.models import ConstraintReview

PURPOSE = "routines.propose_limits"
MOST_IN_A_JOB = 10
# The turn or plan that a member is waiting for gets the model first.
DELAY = timedelta(seconds=10)


class ProposedLimits(BaseModel):
    """It has no hours, since wrong ones could leave someone no time to eat."""

    avoid_foods: list[str]
    max_effort: Literal["none", "light", "moderate", "hard"]
    avoid_strains: list[str]


def _waiting(standings: list[Standing]) -> list[Standing]:
    return [each for each in standings if each.doubt and each.proposed_limits is None]


def request_proposals(member: Member, standings: list[Standing]) -> None:
    if gateway.configured("plans") and _waiting(standings):
        lane = f"limits:{member.pk}"
        enqueue_once(propose, actor=SYSTEM, member=member, lane=lane, delay=DELAY)


@job(PURPOSE, called="Propose a constraint's limits")
def propose(job_context: JobContext, request: NoInput) -> dict[str, int]:
    member, proposed = job_context.member, 0
    most = allowed_calls(member, PURPOSE, MOST_IN_A_JOB)
    for asked in _waiting(standings_in(member.facts.all()))[:most]:
        try:
            limits = _ask(asked)
        except ModelFailure:
            # Plans are cautious without it, and staff have their alert.
            break
        with job_context.writing(), member_transaction(member):
            same = member.facts.current().filter(pk=asked.id, key=asked.key, value=asked.value)
            if fact := same.first():
                given = {"proposed_limits": limits.as_data()}
                ConstraintReview.objects.update_or_create(fact=fact, defaults=given)
                proposed += 1
                note_limits(fact=fact, by_staff=False)
    return {"proposals": proposed}


def _ask(standing: Standing) -> Limits:
    """Only names that the table knows are kept."""
    reply = gateway.ask(
        ProposedLimits,
        purpose=PURPOSE,
        system=render("routines", "propose_limits.txt", strains=", ".join(Strain)),
        user=f"{standing.key}: {standing.value}",
        repairs=0,
    )
    foods = {term.name for name in reply.avoid_foods for term in current_table().foods.named(name)}
    return Limits(
        avoid_foods=frozenset(foods - {EATING}),
        max_effort=None if reply.max_effort == "hard" else Effort(reply.max_effort),
        avoid_strains=STRAINS.intersection(name.lower() for name in reply.avoid_strains),
    )
