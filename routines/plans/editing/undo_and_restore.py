"""Undo, restore and history. Undoing and restoring each append a revision and rewrite none."""

from itertools import pairwise
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet, Subquery

from holistic.accounts.actors import Actor
from holistic.errors import Conflict, NotFound
from routines.models import Plan, PlanRevision
from routines.plans.editing.describe_changes import differences, rewordings, summarise
from routines.plans.editing.revert_change import Clash, reverted
from routines.plans.model_mapping import plan_state
from routines.plans.saving import lock_plan, store_plan
from routines.plans.snapshots import replay, snapshot_at
from routines.plans.state import PlanState


class HistoryStep(NamedTuple):
    """A revision and what it changed. `headline` is its summary, where that says more."""

    revision: PlanRevision
    headline: str
    changes: list[str]
    rewordings: list[tuple[str, str]]


class Undone(NamedTuple):
    plan: Plan
    revision: PlanRevision


def listed_revisions(plan: Plan) -> QuerySet[PlanRevision]:
    """Newest first, without the plan that each holds."""
    return plan.revisions.defer(*PlanRevision.CONTENTS)


def revision_of(plan: Plan, number: int) -> PlanRevision:
    revision = plan.revisions.filter(number=number).first()
    if revision is None:
        raise NotFound(f"This plan has no revision {number}.")
    return revision


def state_at(revision: PlanRevision) -> PlanState:
    if (snapshot := snapshot_at(revision)) is None:
        raise NotFound("This plan no longer exists.")
    return PlanState.model_validate(snapshot)


def _states(plan_id: UUID, first: int, last: int) -> list[tuple[PlanRevision, PlanState]]:
    states = [(row, PlanState.model_validate(held)) for row, held in replay(plan_id, first, last)]
    if not states:
        raise NotFound(f"This plan has no revision {last}.")
    return states


def changes_in(revision: PlanRevision) -> list[str]:
    """What this revision changed, in sentences. The first changed nothing."""
    return history_of(revision.plan, revision.number, 1)[0].changes


def history_of(plan: Plan, newest: int, count: int) -> list[HistoryStep]:
    """Up to `count` revisions from `newest` backwards, in one query."""
    newest = min(newest, plan.revision)
    rows = _states(plan.id, max(newest - count, 1), newest)[::-1]
    steps = []
    for (revision, new), (_, old) in pairwise(rows):
        changes = differences(old, new)
        is_plain = changes and revision.summary == summarise(old, new)
        steps.append(
            HistoryStep(
                revision, "" if is_plain else revision.summary, changes, rewordings(old, new)
            )
        )
    return [*steps, *(HistoryStep(first, first.summary, [], []) for first, _ in rows[-1:])][:count]


@transaction.atomic
def restore_revision(
    *, actor: Actor, plan: Plan, number: int, seen_revision: int | None = None
) -> Plan:
    """Bring back an earlier plan, around the tasks that have been checked in."""
    plan = lock_plan(plan, seen_revision)
    return store_plan(
        member=plan.member,
        day=plan.date,
        state=state_at(revision_of(plan, number)),
        author=actor,
        summary=f"Restored revision {number}",
    )


def next_to_undo(actor: Actor, plan: Plan) -> PlanRevision | None:
    """The actor's own last change that they have not undone."""
    own = _revisions_by(actor, plan).filter(number__lte=plan.revision)
    undo_to = own.values("undo_to")[:1]
    return own.filter(number=Subquery(undo_to) + 1, number__gt=1).first()


def must_undo(actor: Actor, plan: Plan) -> PlanRevision:
    revision = next_to_undo(actor, plan)
    if revision is None:
        raise Conflict("You have no change to undo in this plan.", code="nothing_to_undo")
    return revision


def _revisions_by(actor: Actor, plan: Plan) -> QuerySet[PlanRevision]:
    return listed_revisions(plan).filter(author_identity=actor.identity).exclude(author_identity="")


@transaction.atomic
def undo(*, actor: Actor, plan: Plan, seen_revision: int | None = None) -> Undone:
    """Take back the actor's own last change, and leave what others have changed since."""
    plan = lock_plan(plan, seen_revision)
    change = must_undo(actor, plan)
    (_, before), (_, after) = _states(plan.id, change.number - 1, change.number)
    try:
        state = reverted(before, after, plan_state(plan))
    except Clash as clash:
        message = f"Your last change ({change.summary}) can't be undone: {clash}."
        raise Conflict(message, code="undo_conflict", revision=change.number) from None
    earlier = _revisions_by(actor, plan).filter(number__lt=change.number).first()
    stored = store_plan(
        member=plan.member,
        day=plan.date,
        state=state,
        author=actor,
        summary=f"Undid revision {change.number}: {change.summary}",
        released=[task.id for task in before.tasks() if after.task(task.id) not in (None, task)],
        undo_to=earlier.undo_to if earlier else 0,
    )
    return Undone(stored, change)
