from typing import Any

from pydantic import Field

from holistic.jobs.context import JobContext
from holistic.jobs.periodic import periodic
from holistic.jobs.registry import job
from holistic.tables.dates import DateOrder
from routines.common.uploads import ZonedUpload
from routines.sleep.formats import read_sleep
from routines.sleep.importing import clean_up_imports, importing_sleep
from routines.sleep.merge_records import merge


class SleepUpload(ZonedUpload):
    date_order: DateOrder | None = Field(None, description="For dates such as 03/04/2027.")


@job("routines.import_sleep")
def import_sleep(job_context: JobContext, request: SleepUpload) -> dict[str, Any]:
    tz = request.zone_for(job_context.member)
    with job_context.upload() as file:
        records = read_sleep(
            file,
            tz,
            name=job_context.job.upload_name,
            date_order=request.date_order,
            on_progress=lambda done, total: job_context.progress(100 * done // max(total, 1), 100),
        )
    sleeps = merge(records, tz, job_context.check)
    naps = sum(sleep.is_nap for sleep in sleeps)
    found = {"source": records[0].source, "nights": len(sleeps) - naps, "naps": naps}
    records = [sleep.record for sleep in sleeps]
    del sleeps  # The fewer objects are alive, the shorter the collector's pauses under the lock.
    with importing_sleep(
        job_context.member, records, writing=job_context.writing, check=job_context.check
    ) as changes:
        return job_context.finish(
            found | {"added": len(changes.added), "updated": len(changes.updated)}
        )


periodic("routines.tidy_sleep_imports", minutes=10)(clean_up_imports)
