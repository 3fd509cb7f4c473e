import datetime as dt
from typing import Any

from django.utils import timezone
from pydantic import Field

from holistic.database.restarts import restartable
from holistic.errors import Conflict
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.registry import job
from routines.common.field_types import PlanDate
from routines.common.uploads import ZonedUpload
from routines.plan_import.choose_date import in_words
from routines.plan_import.find_dates import Certainty
from routines.plan_import.importing import read_upload, state_from
from routines.plan_import.parsed_plan import ParsedPlan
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


def plans_imported(job: Job) -> dict[str, Any] | None:
    """The first plan. A file of several days also gives them all, as `days`."""
    made = plans_made(job)
    if made and "days" in made:
        made = made["days"][0] | {"days": made["days"]} if made["days"] else None
    left_out = (job.reference or {}).get("left_out")
    return made | {"left_out": left_out} if made and left_out else made


@job("routines.import_plan", result=plans_imported)
def import_plan(job_context: JobContext, request: PlanUpload) -> dict[str, Any]:
    member = job_context.member
    tz = request.zone_for(member)
    today = current_day(member, timezone.now(), tz)
    with job_context.upload() as file:
        upload = read_upload(file, named=request.date, today=today, check=job_context.check)
    states, refusals = {}, {}
    for each in upload.plans:
        state = states[each.day] = state_from(
            each.plan, day=each.day, tz=tz, raw_reply=upload.reply
        )
        state.warnings += each.warnings + (upload.left_out if len(upload.plans) == 1 else [])
        if not request.replace and each.day != request.date:
            refusals[each.day] = _plan_exists(each.day, _whose(each.plan, len(upload.plans)))
    return _store(job_context, states, refusals, upload.left_out)


@restartable
def _store(
    job_context: JobContext,
    states: dict[dt.date, PlanState],
    if_replacing: dict[dt.date, Conflict],
    left_out: list[str],
) -> dict[str, Any]:
    with job_context.writing():
        plans = []
        for day, state in states.items():
            old = lock_day(job_context.member, day)
            stored = store_plan(
                member=job_context.member,
                day=day,
                state=state.model_copy(deep=True),
                author=job_context.actor,
                summary=f"Imported {job_context.job.upload_name}",
            )
            # Only storing shows whether the file changes anything. The refusal undoes it.
            if day in if_replacing and old and stored.revision != old.revision:
                raise if_replacing[day]
            plans.append(stored)
        return job_context.finish(reference_to(plans) | {"left_out": left_out})


def _whose(plan: ParsedPlan, days: int) -> str:
    if days > 1:
        return "one of the file's days"
    is_dated = any(each.certainty > Certainty.MENTIONED for each in plan.all_dates())
    return "the date in the file" if is_dated else "today, since the file gives no date"


def _plan_exists(day: dt.date, whose: str) -> Conflict:
    message = (
        f"There is already a plan for {in_words(day)}, which is {whose}. Nothing was changed. "
        "Agree to replace it, or give a date."
    )
    return Conflict(message, code="plan_exists", date=str(day), errors={"replace": [message]})
