from dataclasses import asdict
from typing import Any

from django.utils import timezone
from pydantic import Field

from holistic.jobs.registry import job
from holistic.jobs.run import Run
from routines.calendars.events import compare_calendar
from routines.uploads import Upload


class CalendarUpload(Upload):
    replace: bool = Field(False, description="Remove imported events that this file lacks.")


@job("routines.import_calendar")
def import_calendar(run: Run, request: CalendarUpload) -> dict[str, Any]:
    from routines.calendars.reading import MAX_BYTES, read_calendar  # icalendar is slow to load.

    member = run.member
    with run.upload() as file:
        content = file.read(MAX_BYTES + 1)
    calendar = read_calendar(content, member.zone, member.local_date(timezone.now()), run.progress)
    update = compare_calendar(member=member, calendar=calendar, replace=request.replace)
    with run.writing():
        changes = update.write()
        return run.finish({"events": len(calendar.entries), **asdict(changes)})
