import datetime as dt
from typing import Any

from django.utils import timezone
from pydantic import Field

from holistic.errors import Conflict
from holistic.jobs.registry import job
from holistic.jobs.run import Run
from holistic.restarts import restartable
from routines.days import current_day
from routines.drafts import PlanDraft
from routines.job_results import plans_made, reference_to
from routines.older_plans.dating import in_words
from routines.older_plans.importing import day_for, draft_from, read_upload
from routines.planning.orders import PlanDate
from routines.storing import lock_day, store_plan
from routines.uploads import ZonedUpload


class PlanUpload(ZonedUpload):
    date: PlanDate | None = Field(
        None, description="Default: the date in the file, or else the member's current day."
    )
    replace: bool = Field(
        False, description="Agree to replace that day's plan. Giving `date` agrees too."
    )


@job("routines.import_plan", result=plans_made)
def import_plan(run: Run, request: PlanUpload) -> dict[str, Any]:
    member = run.member
    tz = request.zone_for(member)
    with run.upload() as file:
        plan, reply = read_upload(file, request.date)
    today = current_day(member, timezone.now(), tz)
    day, warnings = day_for(plan, named=request.date, today=today)
    draft = draft_from(plan, day=day, tz=tz, raw_reply=reply)
    draft.warnings += warnings
    whose = "the date in the file" if plan.dates else "today, since the file gives no date"
    refusal = None if request.date or request.replace else _plan_exists(day, whose)
    return _store(run, day, draft, refusal)


@restartable
def _store(
    run: Run, day: dt.date, draft: PlanDraft, if_replacing: Conflict | None
) -> dict[str, Any]:
    with run.writing():
        old = lock_day(run.member, day)
        stored = store_plan(
            member=run.member,
            day=day,
            draft=draft.model_copy(deep=True),
            author=run.actor,
            summary=f"Imported {run.job.upload_name}",
        )
        # Only storing shows whether the file changes anything. The refusal undoes it.
        if if_replacing and old and stored.revision != old.revision:
            raise if_replacing
        return run.finish(reference_to([stored]))


def _plan_exists(day: dt.date, whose: str) -> Conflict:
    message = (
        f"There is already a plan for {in_words(day)}, which is {whose}. Nothing was changed. "
        "Agree to replace it, or give a date."
    )
    return Conflict(message, code="plan_exists", date=str(day), errors={"replace": [message]})
