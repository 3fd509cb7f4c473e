from dataclasses import asdict
from typing import Any

from django.utils import timezone
from pydantic import Field

from holistic.errors import Invalid
from holistic.jobs.context import JobContext
from holistic.jobs.registry import job
from holistic.tables.left_out import first_named
from routines.calendars.ics_scanner import MAX_BYTES
from routines.calendars.import_lock import import_lock
from routines.calendars.importing import EventCounts, store_calendars
from routines.calendars.ownership import named_calendars
from routines.calendars.subscriptions import OwnEmail
from routines.common.field_types import Name
from routines.common.uploads import Upload


class CalendarUpload(Upload):
    replace: bool = Field(False, description="Remove this calendar's events that the file lacks.")
    calendar: Name | None = Field(
        None, description="Which calendar this is. Default: its own name, or else the file's."
    )
    email: OwnEmail = ""


@job("routines.import_calendar")
def import_calendar(job_context: JobContext, request: CalendarUpload) -> dict[str, Any]:
    from routines.calendars.uploaded_files import read_upload  # icalendar is slow to load.

    member = job_context.member
    with job_context.upload() as file:
        content = file.read(MAX_BYTES + 1)
    upload = read_upload(
        content,
        job_context.job.upload_name,
        member.zone,
        member.local_date(timezone.now()),
        job_context.progress,
        job_context.check,
        email=request.email,
        user_id=member.user_id,
    )
    if request.calendar and len(upload.by_file) > 1:
        raise Invalid({"calendar": "The zip holds several calendars, so leave this out."})
    result: dict[str, Any] = {}

    def finish(changes: EventCounts) -> None:
        events = sum(len(each.events) for each in upload.by_file.values())
        result.update(events=events, **asdict(changes), calendars=list(calendars))
        job_context.finish(result | {"left_out": first_named(upload.left_out)})

    with import_lock(job_context):
        calendars = named_calendars(
            member, upload.by_file, given=request.calendar or "", replace=request.replace
        )
        store_calendars(
            member=member,
            calendars=calendars.items(),
            replace=request.replace,
            writing=job_context.writing,
            finish=finish,
        )
    return result
