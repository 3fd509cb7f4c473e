"""An upload as its calendars: one iCalendar file, or a zip of them as Google exports it."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from holistic.errors import Invalid, TooLarge
from holistic.tables.zips import DAMAGED, open_entry, open_zip
from holistic.text.sanitize import printable
from routines.calendars.ics_file import ParsedCalendar, read_calendar
from routines.calendars.ics_scanner import LONGEST_NAME, MAX_BYTES, MAX_EVENTS
from routines.calendars.recurrence_limits import RuleChecker

MAX_CALENDARS = 100


@dataclass
class UploadedCalendars:
    by_file: dict[str, ParsedCalendar] = field(default_factory=dict)
    files_left_out: list[str] = field(default_factory=list)
    is_zip: bool = False

    @property
    def left_out(self) -> list[str]:
        return self.files_left_out + [
            f"{name}: {each}" if self.is_zip else each
            for name, calendar in self.by_file.items()
            for each in calendar.left_out
        ]


def read_upload(
    content: bytes,
    name: str,
    home: ZoneInfo,
    today: date,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    check: Callable[[], None] = lambda: None,
    *,
    email: str = "",
    user_id: str = "",
) -> UploadedCalendars:
    """It is refused if all that it holds is faulty."""
    upload = UploadedCalendars(is_zip=content.startswith(b"PK"))
    rules = RuleChecker(today, check)
    for path, text in _unpacked(content, upload) if upload.is_zip else [(name, content)]:
        # Google names a file after its calendar and its owner, as in Work_ada@example.org.ics.
        stem = path.rpartition("/")[2].removesuffix(".ics")
        hints = [stem, stem.partition("_")[2], user_id]
        try:
            upload.by_file[_shown(path)] = read_calendar(
                text, home, today, on_progress, check, email=email, owner_hints=hints, rules=rules
            )
        except Invalid as problem:
            if not upload.is_zip:
                raise
            upload.files_left_out.append(
                f"{_shown(path)} was left out. {problem.errors['file'][0]}"
            )
        if sum(len(each.events) for each in upload.by_file.values()) > MAX_EVENTS:
            raise TooLarge(f"The calendars have more than {MAX_EVENTS:,} events.")
    if not upload.by_file:
        causes = upload.files_left_out[:3]
        raise Invalid({"file": " ".join(["The zip holds no calendar that can be read.", *causes])})
    faults = [fault for each in upload.by_file.values() for fault in each.faults]
    if faults and not any(each.uids for each in upload.by_file.values()):
        raise faults[0]
    return upload


def _unpacked(content: bytes, upload: UploadedCalendars) -> Iterator[tuple[str, bytes]]:
    room = MAX_BYTES
    try:
        archive = open_zip(io.BytesIO(content))
        paths = ((entry, PurePosixPath(entry.filename)) for entry in archive.infolist())
        entries = [(e, path) for e, path in paths if not (e.is_dir() or path.name.startswith("."))]
        if len(entries) > MAX_CALENDARS:
            raise TooLarge(f"A zip of calendars can hold {MAX_CALENDARS} files.")
        for entry, path in entries:
            if path.suffix.lower() not in (".ics", ".ical"):
                upload.files_left_out.append(f"{_shown(path.name)} was left out: it is not .ics.")
                continue
            with open_entry(archive, entry) as file:
                text = file.read(room + 1)
            if (room := room - len(text)) < 0:
                raise TooLarge(f"A zip's calendars can be {MAX_BYTES >> 20} MB when unpacked.")
            yield entry.filename, text
    except DAMAGED:
        raise Invalid({"file": "The zip is damaged or cut off. Export it again."}) from None


def _shown(path: str) -> str:
    return printable(path)[-LONGEST_NAME:]
