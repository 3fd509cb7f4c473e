"""Picks the reader for a sleep file by what is in it."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO
from zoneinfo import ZoneInfo

from holistic.errors import Invalid, TooLarge
from holistic.jobs.uploads import MAX_UPLOAD_BYTES
from holistic.tables import LeftOut, TableError
from holistic.tables.zips import DAMAGED, open_entry, open_zip
from routines.sleep.columns import SleepColumns
from routines.sleep.from_apple_health import read_apple_health
from routines.sleep.from_table import read_table, too_many_records
from routines.sleep.layouts import FILES_OF_SLEEP
from routines.sleep.merge_records import MAX_RECORDS, SleepRecord

MAX_UNZIPPED_BYTES = 8 << 30
MAX_ZIP_RATIO = 500
_TABLES = (".csv", ".tsv", ".json", ".xlsx")

Progress = Callable[[int, int], None]


def is_table(file: IO[bytes]) -> bool:
    """Otherwise it is XML or a maker's zip. A workbook is a zip too."""
    start = _start_of(file)
    if not start.startswith(b"PK\x03\x04"):
        return not start.startswith(b"<")
    try:
        with open_zip(file) as archive:
            return "[Content_Types].xml" in archive.namelist()
    except DAMAGED as error:
        raise _damaged() from error


@dataclass
class SleepReader:
    """Times with no offset, in a file that names no zone, are read in `tz`."""

    tz: ZoneInfo
    columns: SleepColumns = field(default_factory=SleepColumns)
    on_progress: Progress = lambda done, total: None
    left_out: LeftOut = field(default_factory=LeftOut)

    def read(self, file: IO[bytes], name: str = "") -> list[SleepRecord]:
        """A file with no sleep that can be read is refused."""
        size = file.seek(0, io.SEEK_END)
        if is_table(file):
            records = self._table(file, name, 0, size)
        elif _start_of(file).startswith(b"<"):
            records = self._export(file, size)
        else:
            try:
                with open_zip(file) as archive:
                    records = self._zip(archive)
            except DAMAGED as error:
                raise _damaged() from error
        if not records:
            raise Invalid({"file": self.left_out.explain("The file holds no sleep.")})
        return records

    def _table(self, file: IO[bytes], name: str, done: int, total: int) -> list[SleepRecord]:
        def check() -> None:
            self.on_progress(done, total)

        return read_table(file, self.tz, self.columns, self.left_out, name=name, check=check)

    def _export(self, file: IO[bytes], size: int) -> list[SleepRecord]:
        return read_apple_health(
            file, self.tz, self.left_out, lambda done: self.on_progress(min(done, size), size)
        )

    def _zip(self, archive: zipfile.ZipFile) -> list[SleepRecord]:
        entries = [each for each in archive.infolist() if not _name(each).startswith(".")]
        tables = [each for each in entries if _name(each).lower().endswith(_TABLES)]
        chosen = [each for each in tables if FILES_OF_SLEEP.fullmatch(_name(each))]
        if not chosen and (export := _export_among(entries)):
            _require_size([export], MAX_UNZIPPED_BYTES)
            with open_entry(archive, export) as file:
                return self._export(file, export.file_size)
        chosen = chosen or [t for t in tables if len(tables) == 1 or "sleep" in _name(t).lower()]
        if not chosen:
            raise Invalid({"file": "The zip holds no Apple Health export.xml or table of sleep."})
        records = self._tables(archive, chosen)
        for entry in sorted(set(tables) - set(chosen), key=_name):
            self.left_out.add(_name(entry)[:80], "its name is not that of a file of sleep")
        return records

    def _tables(
        self, archive: zipfile.ZipFile, entries: list[zipfile.ZipInfo]
    ) -> list[SleepRecord]:
        _require_size(entries, MAX_UPLOAD_BYTES)
        records: list[SleepRecord] = []
        for done, entry in enumerate(entries):
            name = self.left_out.within = _name(entry)[:80]
            # A table is read several times over, and a zip can't go back cheaply.
            with open_entry(archive, entry) as packed, tempfile.TemporaryFile() as file:
                shutil.copyfileobj(packed, file)
                try:
                    records += self._table(file, _name(entry), done, len(entries))
                except TableError as error:
                    self.left_out.within = ""
                    self.left_out.add(name, error.errors["file"][0])
            if len(records) > MAX_RECORDS:
                raise too_many_records()
        self.left_out.within = ""
        return records


def _start_of(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(1024).lstrip(b"\xef\xbb\xbf \t\r\n")
    file.seek(0)
    return start


def _damaged() -> Invalid:
    return Invalid({"file": "The zip is damaged or cut off. Export it again."})


def _name(entry: zipfile.ZipInfo) -> str:
    return PurePosixPath(entry.filename).name


def _export_among(entries: list[zipfile.ZipInfo]) -> zipfile.ZipInfo | None:
    """The name of export.xml follows the phone's language, so it is known by elimination."""
    names = {entry: _name(entry).lower() for entry in entries}
    found = [e for e, name in names.items() if name.endswith(".xml") and "_cda." not in name]
    return max(found, key=lambda e: (names[e].endswith("export.xml"), e.file_size), default=None)


def _require_size(entries: list[zipfile.ZipInfo], most: int) -> None:
    size = sum(entry.file_size for entry in entries)
    if size > min(most, MAX_ZIP_RATIO * sum(entry.compress_size for entry in entries)):
        raise TooLarge(
            f"The zip expands to {size:,} bytes. The limit is "
            f"{most >> 30} GB, and {MAX_ZIP_RATIO} times its own size."
        )
