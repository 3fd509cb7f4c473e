"""Asking for plans. A member's jobs share a lane, so two requests for one day cost one call."""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from holistic.accounts.actors import Actor
from holistic.accounts.caseloads import refuse_if_paused
from holistic.accounts.members import ensure_member, update_member
from holistic.accounts.models import Member
from holistic.errors import Conflict, Invalid, as_invalid
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job, Status
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from holistic.llm import gateway
from holistic.llm.quota import past_quota
from routines.calendars.refreshing import refresh_before_planning
from routines.common.choices import Readiness
from routines.common.job_lane import lane_of
from routines.models import Plan
from routines.planning.generating import generate
from routines.planning.overrides import order_behind, own_settings
from routines.planning.requests import GENERATE, PlanJob, PlanOrder, Replan
from routines.plans.job_results import plans_made
from routines.plans.saving import lock_plan, plan_id
from routines.profiles.archetypes import find_archetype
from routines.profiles.current_day import current_day
from routines.profiles.editing import profile_of
from routines.timing.local_time import minute_instant


def _result(job: Job) -> dict[str, Any] | None:
    """Until the job succeeds, its reference only says which days are stored."""
    return plans_made(job) if job.status == Status.SUCCEEDED else None


@job(GENERATE, called="Plan days", result=_result)
def generate_job(job_context: JobContext, planned: PlanJob) -> dict[str, Any]:
    refuse_if_paused(job_context.member)
    refresh_before_planning(job_context)
    return generate(job_context, planned, timezone.now)


def resolve_order(member: Member, order: PlanOrder, now: datetime) -> PlanJob:
    """Refuse now what would fail later, and fix the date, so that a wait can't change it."""
    if order.archetype:
        order = order.model_copy(update={"archetype": find_archetype(order.archetype).name})
    tz = ZoneInfo(order.timezone) if order.timezone else None
    return PlanJob(first_day=order.date or current_day(member, now, tz), order=order)


def request_plan(*, actor: Actor, member: Member, order: PlanOrder, now: datetime) -> Job:
    return _enqueue(actor, member, resolve_order(member, order, now))


@transaction.atomic
def request_plan_for(*, actor: Actor, user_id: str, order: PlanOrder, now: datetime) -> Job:
    """For a member who may be new. A new one takes the order's time zone as their own."""
    is_new = not Member.objects.filter(user_id=user_id).exists()
    member = ensure_member(actor=actor, user_id=user_id)
    if is_new and order.timezone:
        update_member(member=member, timezone=order.timezone)
    return request_plan(actor=actor, member=member, order=order, now=now)


@transaction.atomic
def request_replan(
    *,
    actor: Actor,
    plan: Plan,
    replan: Replan,
    now: datetime,
    seen_revision: int | None = None,
    readiness: Readiness | None = None,
    wish: str = "",
) -> Job:
    """Plan all or part of a day again, from what it was first asked with, and any new wish."""
    plan = lock_plan(plan, seen_revision)
    blocks = plan.blocks.all()
    if replan.time_block_id:
        blocks = blocks.filter(pk=replan.time_block_id)
        if not blocks.exists():
            raise Invalid({"time_block_id": "This plan has no such block."})
    if (
        replan.scope != "day"
        and not blocks.filter(starts_at__isnull=False, ends_at__gt=now).exists()
    ):
        raise Conflict("That part of the day is over, or has no times.", code="nothing_to_replan")
    order = _order_behind(plan, readiness, wish)
    return _enqueue(actor, plan.member, PlanJob(first_day=plan.date, order=order, replan=replan))


def _order_behind(plan: Plan, readiness: Readiness | None, wish: str) -> PlanOrder:
    member, profile = plan.member, profile_of(plan.member)
    zone = member.zone_at(minute_instant(plan.date, 12 * 60, member.zone))
    order = order_behind(plan, profile, own_settings(profile, plan.date, zone))
    order.readiness_mode = readiness or order.readiness_mode
    order.preferences |= {"wish for this day": wish} if wish else {}
    with as_invalid():
        return PlanOrder.model_validate(dict(order))


def _calls_model(member: Member, planned: PlanJob) -> bool:
    """Days that have plans are returned as they are, which a member past their quota may ask."""
    order, first = planned.order, planned.first_day
    stored = member.plans.filter(date__gte=first, date__lt=first + timedelta(order.days))
    return gateway.configured("plans") and (order.force_new or stored.count() < order.days)


def _enqueue(actor: Actor, member: Member, planned: PlanJob) -> Job:
    refuse_if_paused(member)
    if (refusal := past_quota(actor)) and _calls_model(member, planned):
        raise refusal
    return enqueue(
        generate_job,
        planned,
        actor=actor,
        member=member,
        lane=lane_of(member),
        extra={"analysis_id": str(plan_id(member, planned.first_day))},
    )
