import datetime as dt
from typing import Any

from django.utils import timezone
from pydantic import Field

from holistic.database.restarts import restartable
from holistic.errors import Conflict
from holistic.jobs.context import JobContext
from holistic.jobs.registry import job
from routines.common.field_types import PlanDate
from routines.common.uploads import ZonedUpload
from routines.plan_import.choose_date import in_words
from routines.plan_import.find_dates import Certainty
from routines.plan_import.importing import day_for, read_upload, state_from
from routines.plans.job_results import plans_made, reference_to
from routines.plans.saving import lock_day, store_plan
from routines.plans.state import PlanState
from routines.profiles.current_day import current_day


class PlanUpload(ZonedUpload):
    date: PlanDate | None = Field(
        None, description="Default: the date in the file, or else the member's current day."
    )
    replace: bool = Field(
        False, description="Agree to replace that day's plan. Giving `date` agrees too."
    )


@job("routines.import_plan", result=plans_made)
def import_plan(job_context: JobContext, request: PlanUpload) -> dict[str, Any]:
    member = job_context.member
    tz = request.zone_for(member)
    with job_context.upload() as file:
        plan, reply = read_upload(file, request.date)
    today = current_day(member, timezone.now(), tz)
    day, warnings = day_for(plan, named=request.date, today=today)
    state = state_from(plan, day=day, tz=tz, raw_reply=reply)
    state.warnings += warnings
    is_dated = any(each.certainty > Certainty.MENTIONED for each in plan.all_dates())
    whose = "the date in the file" if is_dated else "today, since the file gives no date"
    refusal = None if request.date or request.replace else _plan_exists(day, whose)
    return _store(job_context, day, state, refusal)


@restartable
def _store(
    job_context: JobContext, day: dt.date, state: PlanState, if_replacing: Conflict | None
) -> dict[str, Any]:
    with job_context.writing():
        old = lock_day(job_context.member, day)
        stored = store_plan(
            member=job_context.member,
            day=day,
            state=state.model_copy(deep=True),
            author=job_context.actor,
            summary=f"Imported {job_context.job.upload_name}",
        )
        # Only storing shows whether the file changes anything. The refusal undoes it.
        if if_replacing and old and stored.revision != old.revision:
            raise if_replacing
        return job_context.finish(reference_to([stored]))


def _plan_exists(day: dt.date, whose: str) -> Conflict:
    message = (
        f"There is already a plan for {in_words(day)}, which is {whose}. Nothing was changed. "
        "Agree to replace it, or give a date."
    )
    return Conflict(message, code="plan_exists", date=str(day), errors={"replace": [message]})
