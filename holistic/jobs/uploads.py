"""Carrying a file from the request to whichever worker runs its job."""

import tempfile
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import IO, Any

from django.core.files import File
from django.db import connection
from django.db.models import Exists, OuterRef, Q

from holistic.database.batches import delete_in_batches, write_in_batches
from holistic.errors import TooLarge
from holistic.jobs.models import Job, Status, UploadChunk

MAX_UPLOAD_BYTES = 2 * 1024**3
CHUNK_BYTES = 512 * 1024
LONGEST_STORING = timedelta(hours=1)


class StoredFile(File):  # type: ignore[type-arg]
    """A file that is in the database already, under the id that its job will have."""

    def __init__(self, file: "File[Any]") -> None:
        super().__init__(file, file.name)
        self.job_id = uuid.uuid4()


@contextmanager
def stored(file: "File[Any]") -> Iterator[StoredFile]:
    """Store a file in short transactions. It is kept only if its job is queued inside the block."""
    if isinstance(file, StoredFile):
        yield file
        return
    if file.size > MAX_UPLOAD_BYTES:
        raise TooLarge(f"A file may have at most {MAX_UPLOAD_BYTES // 1024**2:,} MB.")
    upload = StoredFile(file)
    chunks = (
        UploadChunk(job_id=upload.job_id, position=position, data=zlib.compress(data, level=1))
        for position, data in enumerate(upload.chunks(CHUNK_BYTES))
    )
    try:
        write_in_batches(chunks, UploadChunk.objects.bulk_create, size=1)
        upload.seek(0)
        yield upload
    finally:
        if not connection.needs_rollback and not Job.objects.filter(pk=upload.job_id).exists():
            drop_upload(upload.job_id)


@contextmanager
def open_upload(job: Job, check: Callable[[], None]) -> Iterator[IO[bytes]]:
    """The job's file, seekable. It has no name on disk, so a crash leaves nothing behind."""
    with tempfile.TemporaryFile() as file:
        for pk in job.chunks.order_by("position").values_list("pk", flat=True):
            check()
            file.write(zlib.decompress(UploadChunk.objects.get(pk=pk).data))
        file.seek(0)
        yield file


def drop_upload(job_id: uuid.UUID) -> None:
    delete_in_batches(UploadChunk.objects.filter(job=job_id), size=1)


def drop_leftover_uploads(now: datetime) -> None:
    """What a crash left behind, before its job was queued or after it succeeded."""
    job = Job.objects.filter(pk=OuterRef("job"))
    never_queued = ~Exists(job) & Q(created_at__lt=now - LONGEST_STORING)
    used = Exists(job.filter(status=Status.SUCCEEDED))
    delete_in_batches(UploadChunk.objects.filter(never_queued | used), size=1)
