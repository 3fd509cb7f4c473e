from dataclasses import asdict
from typing import Any

from django.utils import timezone
from pydantic import Field

from holistic.jobs.context import JobContext
from holistic.jobs.registry import job
from routines.calendars.ics_scanner import MAX_BYTES
from routines.calendars.importing import EventCounts, store_calendar
from routines.common.uploads import Upload


class CalendarUpload(Upload):
    replace: bool = Field(False, description="Remove imported events that this file lacks.")


@job("routines.import_calendar")
def import_calendar(job_context: JobContext, request: CalendarUpload) -> dict[str, Any]:
    from routines.calendars.ics_file import read_calendar  # icalendar is slow to load.

    member = job_context.member
    with job_context.upload() as file:
        content = file.read(MAX_BYTES + 1)
    today = member.local_date(timezone.now())
    calendar = read_calendar(content, member.zone, today, job_context.progress, job_context.check)
    result = {"events": len(calendar.events)}

    def finish(changes: EventCounts) -> None:
        result.update(asdict(changes))
        job_context.finish(result)

    store_calendar(
        member=member,
        calendar=calendar,
        replace=request.replace,
        writing=job_context.writing,
        finish=finish,
    )
    return result
