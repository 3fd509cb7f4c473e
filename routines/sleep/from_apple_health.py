"""Sleep from Apple Health's export.xml, streamed: the file can be gigabytes."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import IO
from zoneinfo import ZoneInfo

from holistic.errors import Invalid
from holistic.tables import LeftOut
from holistic.tables.xml import XmlStream
from routines.sleep.layouts import stage_named
from routines.sleep.merge_records import SleepRecord, sleep_span
from routines.sleep.stages import Stages

CHUNK_BYTES = 1 << 20
MAX_ELEMENT_BYTES = 8 * CHUNK_BYTES
SLEEP_TYPE = "HKCategoryTypeIdentifierSleepAnalysis"


def read_apple_health(
    file: IO[bytes], tz: ZoneInfo, left_out: LeftOut, on_progress: Callable[[int], None]
) -> list[SleepRecord]:
    export = _Export(tz, left_out)
    done = 0
    for chunk in _body(file):
        export.xml.feed(chunk)
        done += len(chunk)
        on_progress(done)
    export.xml.feed(b"")
    return export.stages.records("apple_health", tz, partial(on_progress, done))


def _body(file: IO[bytes]) -> Iterator[bytes]:
    """The document from its root on.

    With the DTD left out no entity can be defined, and exports from iOS 16, whose DTD is
    malformed, can be read. Those also hold vertical tabs, which XML forbids.
    """
    prolog, root, chunk = file.read(CHUNK_BYTES).partition(b"<HealthData")
    if b"<!ENTITY" in prolog:
        raise Invalid({"file": "The XML declares entities, which are never expanded here."})
    if not root:
        raise Invalid({"file": "This XML is not an Apple Health export: it has no HealthData."})
    chunk = b"\n" * prolog.count(b"\n") + root + chunk
    while chunk:
        yield chunk.replace(b"\v", b" ")
        chunk = file.read(CHUNK_BYTES)


class _Export:
    def __init__(self, tz: ZoneInfo, left_out: LeftOut) -> None:
        self.tz, self.left_out = tz, left_out
        self.stages = Stages()
        self.xml = XmlStream(max_tag_bytes=MAX_ELEMENT_BYTES, on_open=self._open)

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        if attributes.get("type") != SLEEP_TYPE or name != "Record":
            return
        start, end = attributes.get("startDate", ""), attributes.get("endDate", "")
        if start and start == end:
            return
        try:
            span = sleep_span(_moment(start), _moment(end), self.tz)
        except ValueError as error:
            self.left_out.add_row(f"Line {self.xml.line}", str(error))
            return
        if stage := stage_named(attributes.get("value", "")):
            self.stages.add(stage, span)
        else:
            self.left_out.add_row(f"Line {self.xml.line}", "its stage of sleep is not known")


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.replace(" +", "+").replace(" -", "-"))
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a date like 2026-03-04 22:30:00 -0500.") from None
