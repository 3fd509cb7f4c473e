"""Undo, restore and history. Undoing and restoring each append a revision and rewrite none."""

from datetime import datetime
from itertools import pairwise
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet, Subquery

from holistic.accounts.actors import SYSTEM, Actor
from holistic.errors import Conflict, NotFound
from routines.models import Plan, PlanRevision
from routines.plans.busy_time import surroundings
from routines.plans.editing.describe_changes import differences, rewordings, summarise
from routines.plans.editing.operations import moved_away
from routines.plans.editing.revert_change import Clash, reverted
from routines.plans.model_mapping import plan_state
from routines.plans.saving import lock_plan, store_plan
from routines.plans.snapshots import replay, snapshot_at
from routines.plans.state import PlanState
from routines.profiles.refit import request_refit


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
    """Bring back an earlier plan, around what has been checked in or moved to another day."""
    plan = lock_plan(plan, seen_revision)
    state = state_at(revision_of(plan, number))
    elsewhere = {row.id for row in moved_away(plan, plan_state(plan), state)}
    for task in [task for task in state.tasks() if task.id in elsewhere]:
        state.remove_task(task)
    _refit_if_outdated(plan, number, "a revision was restored")
    summary = f"Restored revision {number}"
    return store_plan(member=plan.member, day=plan.date, state=state, author=actor, summary=summary)


def _refit_if_outdated(plan: Plan, number: int, reason: str) -> None:
    """What comes back from before a refit may no longer suit the member's life."""
    if _revisions_by(SYSTEM, plan).filter(number__gt=number).exists():
        request_refit(plan.member, reason)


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
def undo(*, actor: Actor, plan: Plan, now: datetime, seen_revision: int | None = None) -> Undone:
    """Take back the actor's own last change, and leave what others have changed since.

    A move between days is taken back in both plans.
    """
    plan = lock_plan(plan, seen_revision)
    change = must_undo(actor, plan)
    halves = [change]
    if change.move_id:
        move = PlanRevision.objects.filter(plan__member=plan.member, move_id=change.move_id)
        # The day that took the task was stored last, and has to let go of it first.
        halves = list(move.select_related("plan__member").order_by("-pk"))
        move.update(move_id=None)
    try:
        stored = {half.plan_id: _take_back(actor, half, now) for half in halves}
    except Clash as clash:
        message = f"Your last change ({change.summary}) can't be undone: {clash}."
        raise Conflict(message, code="undo_conflict", revision=change.number) from None
    return Undone(stored[plan.id], change)


def _take_back(actor: Actor, change: PlanRevision, now: datetime) -> Plan:
    plan = change.plan
    (_, before), (_, after) = _states(plan.id, change.number - 1, change.number)
    current = plan_state(plan)
    state = reverted(before, after, current, surroundings(plan.member, plan.date, current.tz, now))
    for task in moved_away(plan, current, state):
        raise Clash(f"“{task}” has been moved to {task.plan.date} since")
    own = _revisions_by(actor, plan)
    # The other half of a move may not be the last change in its plan, which then stays the last.
    is_last = next_to_undo(actor, plan) == change
    earlier = (own.filter(number__lt=change.number) if is_last else own).first()
    _refit_if_outdated(plan, change.number, "a change was undone")
    return store_plan(
        member=plan.member,
        day=plan.date,
        state=state,
        author=actor,
        summary=f"Undid revision {change.number}: {change.summary}",
        released=[task.id for task in before.tasks() if after.task(task.id) not in (None, task)],
        undo_to=earlier.undo_to if earlier else 0,
    )
