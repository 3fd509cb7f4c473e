"""Going back. History is never rewritten: restoring and undoing each append a revision."""

from itertools import pairwise
from typing import NamedTuple

from django.db import transaction

from holistic.accounts.actors import Actor
from holistic.errors import Conflict, NotFound
from routines.drafts import PlanDraft
from routines.editing.differences import differences, rewordings, summarise
from routines.models import Plan, PlanRevision
from routines.rows import draft_of
from routines.storing import lock_plan, store_plan


class Step(NamedTuple):
    """A revision and what it changed. `headline` is its summary, where that says more."""

    revision: PlanRevision
    headline: str
    changes: list[str]
    rewordings: list[tuple[str, str]]


def revision_of(plan: Plan, number: int) -> PlanRevision:
    revision = plan.revisions.filter(number=number).first()
    if revision is None:
        raise NotFound(f"This plan has no revision {number}.")
    return revision


def draft_at(revision: PlanRevision) -> PlanDraft:
    return PlanDraft.model_validate(revision.snapshot)


def changes_in(revision: PlanRevision) -> list[str]:
    """What this revision changed, in sentences. The first changed nothing."""
    if revision.number == 1:
        return []
    earlier = revision_of(revision.plan, revision.number - 1)
    return differences(draft_at(earlier), draft_at(revision))


def history_of(plan: Plan, newest: int, count: int) -> list[Step]:
    """Up to `count` revisions from `newest` backwards, in one query."""
    rows = [(row, draft_at(row)) for row in plan.revisions.filter(number__lte=newest)[: count + 1]]
    steps = []
    for (revision, new), (_, old) in pairwise(rows):
        changes = differences(old, new)
        is_plain = changes and revision.summary == summarise(old, new)
        steps.append(
            Step(revision, "" if is_plain else revision.summary, changes, rewordings(old, new))
        )
    return [*steps, *(Step(first, first.summary, [], []) for first, _ in rows[-1:])][:count]


@transaction.atomic
def restore_revision(
    *, actor: Actor, plan: Plan, number: int, seen_revision: int | None = None
) -> Plan:
    """Bring back an earlier plan. Its tasks keep the check-ins that they have had since."""
    plan = lock_plan(plan, seen_revision)
    draft = draft_at(revision_of(plan, number))
    check_ins = {task.id: task.check_in for task in draft_of(plan).tasks()}
    for task in draft.tasks():
        task.check_in = check_ins.get(task.id) or task.check_in
    return store_plan(
        member=plan.member,
        day=plan.date,
        draft=draft,
        author=str(actor),
        summary=f"Restored revision {number}",
    )


@transaction.atomic
def undo(*, actor: Actor, plan: Plan, seen_revision: int | None = None) -> Plan:
    """Take back the last change, a check-in too. Undoing again takes back the one before."""
    plan = lock_plan(plan, seen_revision)
    number = revision_of(plan, plan.revision).undo_to
    if not number:
        raise Conflict("There is nothing to undo.", code="nothing_to_undo")
    target = revision_of(plan, number)
    return store_plan(
        member=plan.member,
        day=plan.date,
        draft=draft_at(target),
        author=str(actor),
        summary=f"Undid a change, back to revision {number}",
        undo_to=target.undo_to,
    )
