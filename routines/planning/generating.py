"""The planning job: one model call a day, made with no lock held, then one write for all days."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cache, partial
from typing import Any
from uuid import UUID

from django.conf import settings

from holistic.errors import Conflict
from holistic.jobs.run import Run
from holistic.llm import gateway
from holistic.llm.failures import ModelFailure
from holistic.llm.pool import CallPool
from routines.catalog.history import History
from routines.catalog.queries import active_activities
from routines.job_results import reference_to
from routines.models import Plan
from routines.planning.asking import from_model
from routines.planning.briefs import Brief, events_around, gather_brief
from routines.planning.composing import compose
from routines.planning.content import Content, from_catalog
from routines.planning.frames import Frame, frame_day
from routines.planning.knowledge import as_it_stands, catch_up, knowledge_of
from routines.planning.orders import PlanJob
from routines.planning.screening import screened
from routines.rows import draft_of
from routines.storing import lock_day, store_plan
from routines.vocabulary import Source

NOTHING_LEFT = "That part of the day is over, so its tasks were kept."

Clock = Callable[[], datetime]


def generate(run: Run, job: PlanJob, clock: Clock) -> dict[str, Any]:
    member = run.member
    days = [job.first_day + timedelta(days=n) for n in range(job.order.days)]
    plans = Plan.objects.filter(member=member, date__in=days).order_by("date")
    done = set() if job.order.force_new else set(plans.values_list("date", flat=True))
    run.progress(len(done), len(days))
    if len(done) < len(days):
        catch_up(run, clock())
    known = knowledge_of(member)
    briefs = [gather_brief(member, job, day, clock(), known) for day in days if day not in done]
    frames = [frame_day(brief, brief.current, clock()) for brief in briefs]
    written = _ask_model(run, briefs, frames) if gateway.configured() else {}
    contents = fill_from_catalog(briefs, frames, written)
    with run.writing():
        for brief, frame, content in zip(briefs, frames, contents, strict=True):
            store_day(brief, frame, content, author=str(run.actor), group=run.job.id, now=clock())
        return run.finish(reference_to(plans.all()))


def _ask_model(
    run: Run, briefs: list[Brief], frames: list[Frame]
) -> dict[date, Content | ModelFailure]:
    """A failure ends the job, unless the operator opted into catalogue plans."""
    written: dict[date, Content | ModelFailure] = {}
    pool: CallPool[date, Content] = CallPool()
    with pool:
        for brief, frame in zip(briefs, frames, strict=True):
            if frame.openings:
                pool.submit(brief.day, partial(from_model, brief, frame, run.check))
        for day, future in pool.completed():
            try:
                written[day] = future.result()
            except ModelFailure as failure:
                if not settings.HOLISTIC_CATALOG_FALLBACK:
                    failure.extra["date"] = day.isoformat()
                    raise
                written[day] = failure
            run.progress(run.job.done + 1, run.job.total)
    return written


def fill_from_catalog(
    briefs: list[Brief], frames: list[Frame], written: dict[date, Content | ModelFailure]
) -> list[Content]:
    """Each day's content: the model's where it wrote any, and else the catalogue's."""
    activities = cache(lambda: briefs[0].limits.allowed(active_activities()))
    history = briefs[0].habits.history if briefs else History()
    contents = []
    for brief, frame in zip(briefs, frames, strict=True):
        content = written.get(brief.day)
        if not isinstance(content, Content):
            # Days of this request are not stored yet, so the stored history lacks them.
            stored = brief.habits.history
            history = replace(stored, planned={**stored.planned, **history.planned})
            warnings = [f"Planned from the catalogue: {content.detail}"] if content else []
            content = replace(from_catalog(brief, frame, activities(), history), warnings=warnings)
            history = history.after(brief.day, content.drafts)
        contents.append(content)
    return contents


def store_day(
    brief: Brief, asked: Frame, content: Content, *, author: str, group: UUID, now: datetime
) -> Plan:
    """Frame the day again under the lock, so that edits and constraints made meanwhile hold."""
    plan = lock_day(brief.member, brief.day)
    if plan and not brief.job.order.force_new:
        return plan
    if brief.current and not plan:
        raise Conflict("The plan was deleted while it was being replanned.", code="plan_changed")
    current = draft_of(plan) if plan else None
    known = as_it_stands(brief.known, brief.member)
    is_filtered = content.source == Source.CATALOG and known.checker is brief.known.checker
    brief = replace(brief, events=events_around(brief.member, asked.shape), known=known)
    frame = frame_day(brief, current, now)
    if len(frame.blocks) != len(asked.blocks):
        message = "The plan got other blocks while it was being replanned. Try again."
        raise Conflict(message, code="plan_changed")
    if current and not frame.openings:
        draft = current.model_copy(update={"warnings": [NOTHING_LEFT]})
    else:
        # Replanning one day of a week leaves it in that week.
        if current and current.parent_routine_id and brief.job.order.days == 1:
            group = current.parent_routine_id
        content = content if is_filtered else screened(brief, frame, content)
        draft = compose(brief, frame, content, current, group)
    summary = _summary(brief, frame) if current else "Planned the day"
    return store_plan(
        member=brief.member,
        day=brief.day,
        draft=draft,
        author=author,
        summary=summary,
        checker=known.checker,
    )


def _summary(brief: Brief, frame: Frame) -> str:
    if brief.job.replan.scope == "block" and frame.openings:
        return f"Replanned {frame.openings[0].block.name}"
    return (
        "Replanned the day" if brief.job.replan.scope == "day" else "Replanned the rest of the day"
    )
