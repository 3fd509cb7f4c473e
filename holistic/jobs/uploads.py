"""Carrying a file from the request to whichever worker runs its job."""

import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.core.files import File

from holistic.errors import TooLarge
from holistic.jobs.models import Job, UploadChunk

MAX_UPLOAD_BYTES = 2 * 1024**3
UPLOAD_TOO_LARGE = f"A file may have at most {MAX_UPLOAD_BYTES // 1024**2:,} MB."
CHUNK_BYTES = 4 * 1024**2


def store_upload(job: Job, file: "File[Any]") -> None:
    if file.size > MAX_UPLOAD_BYTES:
        raise TooLarge(UPLOAD_TOO_LARGE)
    for position, data in enumerate(file.chunks(CHUNK_BYTES)):
        UploadChunk.objects.create(job=job, position=position, data=zlib.compress(data, level=1))


@contextmanager
def open_upload(job: Job) -> Iterator[IO[bytes]]:
    """The job's file, seekable. It has no name on disk, so a crash leaves nothing behind."""
    with tempfile.TemporaryFile() as file:
        for pk in job.chunks.order_by("position").values_list("pk", flat=True):
            file.write(zlib.decompress(UploadChunk.objects.get(pk=pk).data))
        file.seek(0)
        yield file
