from typing import Any

from django.utils import timezone
from pydantic import Field

from holistic.jobs.registry import job
from holistic.jobs.run import Run
from routines.days import current_day
from routines.job_results import plans_made, reference_to
from routines.older_plans.importing import draft_from, read_upload, written_date
from routines.planning.orders import PlanDate
from routines.storing import store_plan
from routines.uploads import ZonedUpload


class PlanUpload(ZonedUpload):
    date: PlanDate | None = Field(
        None, description="Default: the date in the file, or else the member's current day."
    )


@job("routines.import_plan", result=plans_made)
def import_plan(run: Run, request: PlanUpload) -> dict[str, Any]:
    member = run.member
    tz = request.zone_for(member)
    with run.upload() as file:
        plan, reply = read_upload(file, request.date)
    day = request.date or written_date(plan) or current_day(member, timezone.now(), tz)
    draft = draft_from(plan, day=day, tz=tz, raw_reply=reply)
    summary = f"Imported {run.job.upload_name}"
    with run.writing():
        stored = store_plan(
            member=member, day=day, draft=draft, author=str(run.actor), summary=summary
        )
        return run.finish(reference_to([stored]))
