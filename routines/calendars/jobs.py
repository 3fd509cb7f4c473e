from dataclasses import asdict
from typing import Any

from django.utils import timezone
from pydantic import Field

from holistic.jobs.registry import job
from holistic.jobs.run import Run
from routines.calendars.importing import Changes, store_calendar
from routines.calendars.scanning import MAX_BYTES
from routines.uploads import Upload


class CalendarUpload(Upload):
    replace: bool = Field(False, description="Remove imported events that this file lacks.")


@job("routines.import_calendar")
def import_calendar(run: Run, request: CalendarUpload) -> dict[str, Any]:
    from routines.calendars.reading import read_calendar  # icalendar is slow to load.

    member = run.member
    with run.upload() as file:
        content = file.read(MAX_BYTES + 1)
    today = member.local_date(timezone.now())
    calendar = read_calendar(content, member.zone, today, run.progress, run.check)
    result = {"events": len(calendar.entries)}

    def finish(changes: Changes) -> None:
        result.update(asdict(changes))
        run.finish(result)

    store_calendar(
        member=member,
        calendar=calendar,
        replace=request.replace,
        writing=run.writing,
        finish=finish,
    )
    return result
