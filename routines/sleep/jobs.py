from typing import Annotated, Any

from pydantic import Field

from holistic.jobs.context import JobContext
from holistic.jobs.periodic import periodic
from holistic.jobs.registry import job
from holistic.tables.dates import DateOrder
from routines.common.uploads import ZonedUpload
from routines.sleep.columns import SleepColumns
from routines.sleep.formats import SleepReader
from routines.sleep.importing import clean_up_imports, importing_sleep
from routines.sleep.layouts import DateMeans
from routines.sleep.merge_records import merge

Column = Annotated[str, Field(max_length=200)]


class SleepUpload(ZonedUpload):
    date_order: DateOrder | None = Field(None, description="For dates such as 03/04/2027.")
    start_column: Column | None = Field(None, description="If its name is not a known one.")
    end_column: Column | None = None
    asleep_column: Column | None = Field(None, description="The time asleep, in any unit.")
    date_column: Column | None = Field(None, description="For times of day that have no date.")
    date_means: DateMeans | None = Field(
        None, description="Whether that is the date of going to bed or of waking."
    )


@job("routines.import_sleep")
def import_sleep(job_context: JobContext, request: SleepUpload) -> dict[str, Any]:
    tz = request.zone_for(job_context.member)
    reader = SleepReader(
        tz,
        SleepColumns(**request.model_dump(exclude={"timezone"})),
        lambda done, total: job_context.progress(100 * done // max(total, 1), 100),
    )
    with job_context.upload() as file:
        records = reader.read(file, job_context.job.upload_name)
    sleeps = merge(records, tz, job_context.check)
    naps = sum(sleep.is_nap for sleep in sleeps)
    found = {"source": records[0].source, "nights": len(sleeps) - naps, "naps": naps}
    records = [sleep.record for sleep in sleeps]
    del sleeps  # The fewer objects are alive, the shorter the collector's pauses under the lock.
    with importing_sleep(
        job_context.member, records, writing=job_context.writing, check=job_context.check
    ) as changes:
        stored = {"added": len(changes.added), "updated": len(changes.updated)}
        return job_context.finish(found | stored | {"left_out": reader.left_out.named()})


periodic("routines.tidy_sleep_imports", minutes=10)(clean_up_imports)
