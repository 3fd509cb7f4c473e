from typing import Any

from django.core.files import File

from holistic.accounts.actors import Actor
from holistic.accounts.roster import check_roster
from holistic.accounts.roster_rows import RosterRow, RosterUpload
from holistic.database.batches import delete_in_batches, write_in_batches
from holistic.errors import Invalid, Problem
from holistic.jobs.context import JobContext
from holistic.jobs.models import UNFINISHED, Job, UploadChunk
from holistic.jobs.periodic import periodic
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from holistic.jobs.uploads import drop_upload

STORED_AT_ONCE = 5


@job("accounts.import_roster")
def import_roster(job_context: JobContext, request: RosterUpload) -> dict[str, Any]:
    actor, name = job_context.actor, job_context.job.upload_name
    try:
        if not job_context.job.chunks.exists():
            raise Invalid({"file": "The file is empty, or is no longer kept. Upload it again."})
        with job_context.upload() as file:
            roster = check_roster(
                actor=actor, file=file, name=name, upload=request, check=job_context.check
            )
    except Problem:
        drop_upload(job_context.job.pk)
        raise
    rows = [(row, True) for row in roster.added] + [(row, False) for row in roster.updated]
    job_context.progress(0, len(rows) or 1)

    def store(batch: list[tuple[RosterRow, bool]]) -> None:
        for row, is_new in batch:
            roster.store(actor, row, is_new=is_new)
        job_context.progress(job_context.job.done + len(batch), len(rows))

    write_in_batches(rows, store, size=STORED_AT_ONCE, writing=job_context.writing)
    return roster.summary()


def queue_roster(*, actor: Actor, upload: RosterUpload, file: "File[Any]") -> Job:
    return enqueue(import_roster, upload, actor=actor, lane="accounts:roster", upload=file)


def drop_stopped_rosters(_: object) -> None:
    """Such a file names people but belongs to no member, so every erasure calls this too."""
    stopped = Job.objects.filter(kind=import_roster.name).exclude(status__in=UNFINISHED)
    delete_in_batches(UploadChunk.objects.filter(job__in=stopped), size=1)


periodic("accounts.drop_stopped_rosters", minutes=60)(drop_stopped_rosters)
