"""Picks the reader for a sleep file by what is in it."""

import io
import zipfile
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import IO
from zoneinfo import ZoneInfo

from holistic.errors import Invalid, TooLarge
from holistic.tables.dates import DateOrder
from holistic.tables.zips import DAMAGED, open_entry, open_zip
from routines.sleep.from_apple_health import read_apple_health
from routines.sleep.from_table import read_table
from routines.sleep.merge_records import Record

MAX_UNZIPPED_BYTES = 8 << 30
MAX_ZIP_RATIO = 500

Progress = Callable[[int, int], None]


def read_sleep(
    file: IO[bytes],
    tz: ZoneInfo,
    *,
    name: str = "",
    date_order: DateOrder | None = None,
    on_progress: Progress = lambda done, total: None,
) -> list[Record]:
    """Times with no offset are read in `tz`. Any fault refuses the whole file."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    start = file.read(1024).lstrip(b"\xef\xbb\xbf \t\r\n")
    file.seek(0)
    records = _from_zip(file, tz, on_progress) if start.startswith(b"PK") else None
    if start.startswith(b"<"):
        records = read_apple_health(file, tz, lambda done: on_progress(min(done, size), size))
    elif records is None:
        records = read_table(
            file, tz, name=name, date_order=date_order, check=lambda: on_progress(0, size)
        )
    if not records:
        raise Invalid({"file": "The file holds no sleep."})
    return records


def _from_zip(file: IO[bytes], tz: ZoneInfo, on_progress: Progress) -> list[Record] | None:
    """None for a workbook, which is a zip too."""
    try:
        with open_zip(file) as archive:
            if "[Content_Types].xml" in archive.namelist():
                return None
            entry = _export_in(archive)
            with open_entry(archive, entry) as export:
                return read_apple_health(
                    export, tz, lambda done: on_progress(done, entry.file_size)
                )
    except DAMAGED as error:
        raise Invalid({"file": "The zip is damaged or cut off. Export it again."}) from error


def _export_in(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """The name of export.xml follows the phone's language, so it is known by elimination."""
    entries = [entry for entry in archive.infolist() if _could_be_export(entry.filename)]
    if not entries:
        raise Invalid({"file": "The zip holds no Apple Health export.xml."})
    entry = max(entries, key=lambda e: (e.filename.lower().endswith("export.xml"), e.file_size))
    if entry.file_size > min(MAX_UNZIPPED_BYTES, MAX_ZIP_RATIO * entry.compress_size):
        raise TooLarge(
            f"The zip expands to {entry.file_size:,} bytes. The limit is "
            f"{MAX_UNZIPPED_BYTES >> 30} GB, and {MAX_ZIP_RATIO} times its own size."
        )
    return entry


def _could_be_export(path: str) -> bool:
    name = PurePosixPath(path).name.lower()
    return name.endswith(".xml") and not name.endswith("_cda.xml") and not name.startswith(".")
