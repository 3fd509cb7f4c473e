"""The planning job: one model call a day, made with no lock held, then a short write a day."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cache, partial
from typing import Any

from django.conf import settings

from holistic.database.batches import write_in_batches
from holistic.jobs.context import JobContext
from holistic.llm import gateway
from holistic.llm.failures import ModelFailure
from holistic.llm.pool import CallPool
from routines.calendars.queries import CalendarReader
from routines.catalog.history import History
from routines.catalog.queries import active_activities
from routines.models import Plan
from routines.planning.content import Content, from_catalog
from routines.planning.facts_and_verdicts import catch_up, knowledge_of
from routines.planning.gather_inputs import Brief, gather_brief
from routines.planning.model_request import from_model
from routines.planning.open_blocks import Frame, frame_day
from routines.planning.reconcile_and_store import (
    GeneratedDay,
    PlanChanged,
    ReconciledDay,
    reconcile_day,
    store_day,
)
from routines.planning.requests import PlanJob
from routines.plans.job_results import reference_to

CALENDAR_MARGIN = timedelta(days=4)

Clock = Callable[[], datetime]


def generate(job_context: JobContext, job: PlanJob, clock: Clock) -> dict[str, Any]:
    member = job_context.member
    days = [job.first_day + timedelta(days=n) for n in range(job.order.days)]
    plans = Plan.objects.filter(member=member, date__in=days).order_by("date")
    # An earlier attempt that was cut short has recorded which days it stored.
    stored: list[str] = (job_context.job.reference or {}).get("stored", [])
    done = set(map(date.fromisoformat, stored))
    if not job.order.force_new:
        done.update(plans.values_list("date", flat=True))
    job_context.progress(len(done), len(days))
    reconciled = _plan_days(job_context, job, [day for day in days if day not in done], clock)
    result: dict[str, Any] = {}

    def finish() -> None:
        result.update(reference_to(plans.all()), days=len(days))
        job_context.finish(result)

    def store(batch: list[ReconciledDay]) -> None:
        [day] = batch
        try:
            store_day(day, author=job_context.actor, now=clock())
        except PlanChanged:
            # With other days stored, that change counts as having come after this job.
            if not stored:
                raise
        stored.append(day.generated.brief.day.isoformat())
        if day is reconciled[-1]:
            finish()
        else:
            job_context.update(reference={"stored": stored})

    write_in_batches(reconciled, store, size=1, writing=job_context.writing)
    if not reconciled:
        with job_context.writing():
            finish()
    return result


def _plan_days(
    job_context: JobContext, job: PlanJob, days: list[date], clock: Clock
) -> list[ReconciledDay]:
    """Whatever can fail for any of the days fails here, before the first is stored."""
    if not days:
        return []
    catch_up(job_context, clock())
    known, calendar = knowledge_of(job_context.member), CalendarReader(job_context.member)
    calendar.read_ahead(days[0] - CALENDAR_MARGIN, days[-1] + CALENDAR_MARGIN)
    briefs = [gather_brief(job_context.member, job, day, clock(), known, calendar) for day in days]
    frames = [frame_day(brief, brief.current, clock()) for brief in briefs]
    generated = _ask_model(job_context, briefs, frames) if gateway.configured() else {}
    contents = fill_from_catalog(briefs, frames, generated)
    if calendar.catch_up():
        calendar.read_ahead(days[0] - CALENDAR_MARGIN, days[-1] + CALENDAR_MARGIN)
    reconciled = []
    for brief, frame, content in zip(briefs, frames, contents, strict=True):
        job_context.check()
        reconciled.append(
            reconcile_day(GeneratedDay(brief, frame, content, job_context.job.id), clock())
        )
    return reconciled


def _ask_model(
    job_context: JobContext, briefs: list[Brief], frames: list[Frame]
) -> dict[date, Content | ModelFailure]:
    """A failure ends the job, unless the operator opted into catalogue plans."""
    generated: dict[date, Content | ModelFailure] = {}
    pool: CallPool[date, Content] = CallPool()
    with pool:
        for brief, frame in zip(briefs, frames, strict=True):
            if frame.openings:
                pool.submit(brief.day, partial(from_model, brief, frame, job_context.check))
        for day, future in pool.completed():
            try:
                generated[day] = future.result()
            except ModelFailure as failure:
                if not settings.HOLISTIC_CATALOG_FALLBACK:
                    failure.extra["date"] = day.isoformat()
                    raise
                generated[day] = failure
            job_context.progress(job_context.job.done + 1, job_context.job.total)
    return generated


def fill_from_catalog(
    briefs: list[Brief], frames: list[Frame], generated: dict[date, Content | ModelFailure]
) -> list[Content]:
    """Each day's content: the model's where it wrote any, and else the catalogue's."""
    activities = cache(lambda: briefs[0].limits.allowed(active_activities()))
    history = briefs[0].habits.history if briefs else History()
    contents = []
    for brief, frame in zip(briefs, frames, strict=True):
        content = generated.get(brief.day)
        if not isinstance(content, Content):
            # Days of this request are not stored yet, so the stored history lacks them.
            stored = brief.habits.history
            history = replace(stored, planned={**stored.planned, **history.planned})
            warnings = [f"Planned from the catalogue: {content.detail}"] if content else []
            content = replace(from_catalog(brief, frame, activities(), history), warnings=warnings)
            history = history.after(brief.day, content.proposals)
        contents.append(content)
    return contents
