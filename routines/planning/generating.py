"""The planning job: one model call a day, made with no lock held, then a short write a day."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from django.conf import settings
from pydantic import BaseModel

from holistic.accounts.actors import SYSTEM, Actor
from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.database.batches import write_in_batches
from holistic.errors import Conflict
from holistic.jobs.context import JobContext
from holistic.llm import gateway
from holistic.llm.failures import ModelFailure
from holistic.llm.pool import CallPool
from routines.common.choices import Source
from routines.models import Plan
from routines.planning.clash_alerts import update_clash_alerts
from routines.planning.day.plan_day import WHOLE_DAY
from routines.planning.day.timetable import Scope
from routines.planning.day.wording import Written
from routines.planning.explain import explain
from routines.planning.facts_and_verdicts import catch_up
from routines.planning.model_reply import asked_blocks, written_in
from routines.planning.model_request import ask_model, day_prompt
from routines.planning.planner import Planner
from routines.planning.refitting import last_change, refit_days_beside, version_of
from routines.planning.requests import PlanJob, PlanOrder
from routines.plans.job_results import reference_to
from routines.plans.saving import lock_day, store_plan
from routines.plans.state import PlanState

NOTHING_LEFT = "That part of the day is over, so its tasks were kept."

Clock = Callable[[], datetime]


class PlanChanged(Conflict):
    code = "plan_changed"


@dataclass(frozen=True)
class Reply:
    """What the model gave for a day. After a failure, it is only the warning."""

    written: Written | None = None
    text: str = ""
    warning: str = ""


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
    wanted = [day for day in days if day not in done]
    result: dict[str, Any] = {}

    def finish() -> None:
        result.update(reference_to(plans.all()), days=len(days))
        job_context.finish(result)

    if not wanted:
        with job_context.writing():
            finish()
        return result
    # Whatever can fail for any of the days fails here, before the first is stored.
    run = _Run(job_context, job, wanted, clock)

    def store(batch: list[date]) -> None:
        [day] = batch
        try:
            run.store(day)
        except PlanChanged:
            # With other days stored, that change counts as having come after this job.
            if not stored:
                raise
        stored.append(day.isoformat())
        if day == wanted[-1]:
            refit_days_beside(run.planner, run.states)
            update_clash_alerts(member, run.planner.today)
            finish()
        else:
            job_context.update(reference={"stored": stored})

    write_in_batches(wanted, store, size=1, writing=job_context.writing)
    return result


class _Run:
    def __init__(
        self, job_context: JobContext, job: PlanJob, days: list[date], clock: Clock
    ) -> None:
        self.context, self.job, self.clock = job_context, job, clock
        self.member = job_context.member
        self.scope = Scope(job.replan.scope, job.replan.time_block_id)
        self.replies: dict[date, Reply] = {}
        self.states: dict[date, PlanState] = {}
        catch_up(job_context, clock())
        self._read(days)
        self.existed = set(self.planner.states)
        if gateway.configured("plans"):
            history = self.planner.history
            self._ask_model(days)
            self.planner.history, self.planner.now = history, clock()
            if self.seen != last_change(self.member):
                self._read(days)
        self._plan(days)

    def _read(self, days: Sequence[date], *, under_lock: bool = False) -> None:
        """No series is expanded under the lock. The refit that a new one queues takes it in."""
        calendar = self.planner.calendar if under_lock else None
        self.seen = last_change(self.member)
        self.planner: Planner = Planner(self.member, days, self.clock(), self.job.order, calendar)

    def _ask_model(self, days: list[date]) -> None:
        """A failure ends the job, unless the operator opted into catalogue plans."""
        context, asked = self.context, {}
        pool: CallPool[date, gateway.Answer[BaseModel]] = CallPool()
        with pool:
            for day in days:
                planned = self.planner.plan(day, self.scope)
                if blocks := asked_blocks(planned):
                    asked[day] = blocks
                    prompt = day_prompt(self.planner, self.job, planned, blocks)
                    pool.submit(day, partial(ask_model, prompt, blocks, context.check))
            for day, future in pool.completed():
                try:
                    answer = future.result()
                    self.replies[day] = Reply(written_in(answer.value, asked[day]), answer.text)
                except ModelFailure as failure:
                    if not settings.HOLISTIC_CATALOG_FALLBACK:
                        failure.extra["date"] = day.isoformat()
                        raise
                    self.replies[day] = Reply(
                        warning=f"Planned from the catalogue: {failure.detail}"
                    )
                context.progress(context.job.done + 1, context.job.total)

    def _plan(self, days: Sequence[date]) -> None:
        for day in days:
            self.context.check()
            current, group = self.planner.states.get(day), self.context.job.id
            # Replanning one day of a week leaves it in that week.
            if current and current.parent_routine_id and self.job.order.days == 1:
                group = current.parent_routine_id
            reply = self.replies.get(day, Reply())
            self.states[day] = _planned(self.planner, day, self.scope, reply, group)

    def store(self, day: date) -> None:
        """If the plan or the member's life has changed meanwhile, the words are fitted afresh."""
        plan = lock_day(self.member, day)
        if plan and not self.job.order.force_new:
            return
        if day in self.existed and not plan:
            raise PlanChanged("The plan was deleted while it was being replanned.")
        if version_of(plan) != version_of(self.planner.plans.get(day)) or self.seen != last_change(
            self.member
        ):
            rest = [each for each in self.planner.days if each >= day]
            self._read(rest, under_lock=True)
            self._plan(rest)
        state = self.states[day]
        summary = _summary(self.scope, state) if plan else "Planned the day"
        store_plan(
            member=self.member, day=day, state=state, author=self.context.actor, summary=summary
        )


def _planned(planner: Planner, day: date, scope: Scope, reply: Reply, group: UUID) -> PlanState:
    current = planner.states.get(day)
    if current and current.span and current.span.end <= planner.now:
        return current.model_copy(update={"warnings": [NOTHING_LEFT]})
    planned = planner.plan(day, scope, reply.written)
    state, source = planned.state, Source.MODEL if reply.written else Source.CATALOG
    state.warnings = [*filter(None, [reply.warning]), *planner.known.warnings]
    state.raw_reply, state.parent_routine_id = reply.text, group
    if scope == WHOLE_DAY:
        state.source = source.value
    explain(planner, planned.situation, state, planned.open_blocks)
    return state


def _summary(scope: Scope, state: PlanState) -> str:
    names = [block.name for block in state.blocks if block.id == scope.block_id]
    whole = "the day" if scope == WHOLE_DAY else "the rest of the day"
    return f"Replanned {names[0] if names else whole}"


def ensure_plan(*, member: Member, day: date, now: datetime, author: Actor = SYSTEM) -> Plan:
    """The day's plan, made from the catalogue at once if there is none."""
    with member_transaction(member):
        if plan := lock_day(member, day):
            return plan
        planner = Planner(member, [day], now, PlanOrder())
        state = _planned(planner, day, WHOLE_DAY, Reply(), uuid4())
        plan = store_plan(
            member=member, day=day, state=state, author=author, summary="Planned the day"
        )
        update_clash_alerts(member, planner.today)
        return plan
