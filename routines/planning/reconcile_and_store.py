"""Adjusts a generated day to any changes made while the model was writing, and stores it."""

from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.db import transaction

from holistic.accounts.actors import Actor
from holistic.errors import Conflict
from routines.common.choices import Source
from routines.models import Plan
from routines.planning.compose_plan import compose
from routines.planning.content import Content
from routines.planning.facts_and_verdicts import as_it_stands
from routines.planning.gather_inputs import Brief, events_around
from routines.planning.open_blocks import Frame, frame_day
from routines.planning.replace_unsafe_tasks import screened
from routines.plans.model_mapping import plan_state
from routines.plans.saving import lock_day, store_plan
from routines.plans.state import PlanState

NOTHING_LEFT = "That part of the day is over, so its tasks were kept."


class PlanChanged(Conflict):
    code = "plan_changed"


@dataclass(frozen=True)
class GeneratedDay:
    """`brief` and `asked` are what its content was written for. `group` is shared by a week."""

    brief: Brief
    asked: Frame
    content: Content
    group: UUID


@dataclass(frozen=True)
class ReconciledDay:
    """`state` is the new plan, which suits `plan` and `brief`. It is None if the plan stays."""

    generated: GeneratedDay
    plan: Plan | None
    brief: Brief
    state: PlanState | None = None
    summary: str = ""


def reconcile_day(generated: GeneratedDay, now: datetime) -> ReconciledDay:
    """It needs no lock, since `store_day` checks that nothing has changed since."""
    plan = Plan.objects.filter(member=generated.brief.member, date=generated.brief.day).first()
    return _reconcile(generated, plan, _brought_up_to_date(generated.brief, generated.asked), now)


@transaction.atomic
def store_day(day: ReconciledDay, *, author: Actor, now: datetime) -> Plan:
    plan = lock_day(day.brief.member, day.brief.day)
    brief = _brought_up_to_date(day.brief, day.generated.asked)
    if _basis(plan, brief) != _basis(day.plan, day.brief):
        day = _reconcile(day.generated, plan, brief, now)
    if day.state is None:
        assert plan
        return plan
    return store_plan(
        member=brief.member,
        day=brief.day,
        state=day.state,
        author=author,
        summary=day.summary,
    )


def _brought_up_to_date(brief: Brief, asked: Frame) -> Brief:
    events = events_around(brief.calendar, asked.shape)
    return replace(brief, events=events, known=as_it_stands(brief.known, brief.member))


def _basis(plan: Plan | None, brief: Brief) -> tuple[object, ...]:
    # A plan that is deleted and made again counts its revisions from 1 again.
    version = plan and (plan.revision, plan.updated_at)
    return version, brief.events, brief.known.checker.constraints, brief.known.facts


def _reconcile(
    generated: GeneratedDay, plan: Plan | None, brief: Brief, now: datetime
) -> ReconciledDay:
    if plan and not brief.job.order.force_new:
        return ReconciledDay(generated, plan, brief)
    if brief.current and not plan:
        raise PlanChanged("The plan was deleted while it was being replanned.")
    current = plan_state(plan) if plan else None
    frame = frame_day(brief, current, now)
    if len(frame.blocks) != len(generated.asked.blocks):
        raise PlanChanged("The plan got other blocks while it was being replanned. Try again.")
    if current and not frame.openings:
        state = current.model_copy(update={"warnings": [NOTHING_LEFT]})
    else:
        content, group = generated.content, generated.group
        # Replanning one day of a week leaves it in that week.
        if current and current.parent_routine_id and brief.job.order.days == 1:
            group = current.parent_routine_id
        same_limits = brief.known.checker is generated.brief.known.checker
        if not (content.source == Source.CATALOG and same_limits):
            content = screened(brief, frame, content)
        state = compose(brief, frame, content, current, group)
    summary = _summary(brief, frame) if current else "Planned the day"
    return ReconciledDay(generated, plan, brief, state, summary)


def _summary(brief: Brief, frame: Frame) -> str:
    if brief.job.replan.scope == "block" and frame.openings:
        return f"Replanned {frame.openings[0].block.name}"
    return (
        "Replanned the day" if brief.job.replan.scope == "day" else "Replanned the rest of the day"
    )
