"""Keeps today's and later plans true when a member's life changes, with no model call."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel

from holistic.accounts.actors import SYSTEM
from holistic.accounts.models import Member
from holistic.database.batches import Writing, write_in_batches
from holistic.jobs.context import JobContext
from holistic.jobs.models import Status
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from routines.common.choices import Source
from routines.common.weekdays import week_of
from routines.models import Plan
from routines.planning.clash_alerts import update_clash_alerts
from routines.planning.day.plan_day import REFIT
from routines.planning.explain import explain
from routines.planning.planner import BESIDE, Planner
from routines.planning.requests import GENERATE, MAX_DAYS
from routines.plans.saving import lock_day, store_plan
from routines.plans.state import PlannedSleep, PlanState
from routines.profiles.current_day import current_day

MOST_REASONS = 3
# A change to these alone is no reason for a revision.
UNSEEN = ("overrides", "asked_preferences", "preferences", "readiness_reason")


class Refit(BaseModel):
    """`requests` counts the changes that this one job will answer."""

    reasons: list[str] = []
    requests: int = 1


def queue_refit(member: Member, reason: str) -> None:
    """Join the refit that is waiting, if there is one. Call it in the change's transaction."""
    has_plans = member.plans.filter(date__gte=timezone.now().date() - BESIDE).exists()
    if not has_plans and not member.jobs.filter(kind=GENERATE).unfinished().exists():
        return
    waiting = member.jobs.filter(kind=refit_job.name, status=Status.QUEUED)
    if queued := waiting.order_by("-created_at").first():
        earlier = Refit.model_validate(queued.input)
        reasons = list(dict.fromkeys([*earlier.reasons, reason]))
        joined = Refit(reasons=reasons, requests=earlier.requests + 1)
        if waiting.filter(pk=queued.pk).update(input=joined.model_dump()):
            return
    # It has a lane of its own, so that it need not wait for a slow model.
    enqueue(
        refit_job, Refit(reasons=[reason]), actor=SYSTEM, member=member, lane=f"refit:{member.pk}"
    )


def last_change(member: Member) -> object:
    """A value that differs once anything has asked for a refit."""
    jobs = member.jobs.filter(kind=refit_job.name).order_by("-created_at")
    return jobs.values_list("pk", "input").first()


def version_of(plan: Plan | None) -> object:
    # A plan that is deleted and made again counts its revisions from 1 again.
    return plan and (plan.revision, plan.updated_at)


@job("routines.refit", called="Refit plans")
def refit_job(job_context: JobContext, request: Refit) -> dict[str, int]:
    changed = refit_plans(job_context.member, request.reasons, timezone.now(), job_context.writing)
    return {"plans": changed}


def refit_plans(
    member: Member, reasons: Sequence[str], now: datetime, writing: Writing = transaction.atomic
) -> int:
    """Returns how many plans changed."""
    today = current_day(member, now)
    days = list(
        member.plans.filter(date__gte=today).order_by("date").values_list("date", flat=True)
    )
    summary = f"Refitted because {' and '.join(reasons[:MOST_REASONS])}"
    changed = sum(_refit_run(member, run, summary, now, writing) for run in _runs(days))
    with writing():
        update_clash_alerts(member, today)
    return changed


def _runs(days: list[date]) -> Iterator[list[date]]:
    """Days that are near enough to be read together."""
    while days:
        run = [day for day in days[:MAX_DAYS] if (day - days[0]).days < MAX_DAYS]
        yield run
        days = days[len(run) :]


def _refit_run(
    member: Member, days: list[date], summary: str, now: datetime, writing: Writing
) -> int:
    planner = Planner(member, days, now)
    states = {day: state for day in planner.days if (state := _refitted(planner, day))}

    def store(batch: list[date]) -> None:
        [day] = batch
        state: PlanState | None = states[day]
        if version_of(lock_day(member, day)) != version_of(planner.plans[day]):
            state = _refitted(Planner(member, [day], now, calendar=planner.calendar), day)
        if state:
            store_plan(member=member, day=day, state=state, author=SYSTEM, summary=summary)

    write_in_batches(states, store, size=1, writing=writing)
    return len(states)


def _refitted(planner: Planner, day: date) -> PlanState | None:
    """None if the plan is right as it stands, or has gone."""
    if (current := planner.states.get(day)) is None:
        return None
    planned = planner.plan(day, REFIT)
    state = planned.state
    if state.model_copy(update={name: getattr(current, name) for name in UNSEEN}) == current:
        return None
    if state.source != Source.IMPORT:
        explain(planner, planned.situation, state, state.blocks)
    return state


def refit_days_beside(planner: Planner, planned: Mapping[date, PlanState]) -> None:
    """New plans may have moved the sleep, or taken the weekly sessions, of those beside them."""
    one = timedelta(days=1)
    others = planner.history.days.keys() - planned.keys()
    is_shared = planner.member.commitments.filter(times_per_week__isnull=False).exists() and any(
        each > day for day in planned for each in others.intersection(week_of(day))
    )

    nights = {
        day: [PlannedSleep(**each) for each in plan.sleep] for day, plan in planner.plans.items()
    }
    nights |= {day: state.sleep for day, state in planned.items()}
    # Two days that meet share the sleep between them.
    is_torn = any(
        nights[day][-1] not in nights[day + one]
        for day in nights
        if day >= planner.today and nights[day] and nights.get(day + one)
    )
    if is_shared or is_torn:
        queue_refit(planner.member, "a day beside it was planned")
