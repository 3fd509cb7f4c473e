"""Sleep from Apple Health's export.xml, streamed: the file can be gigabytes."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import IO
from zoneinfo import ZoneInfo

from holistic.errors import Invalid, TooLarge
from holistic.tables.rows import checked
from holistic.tables.xml import XmlStream
from routines.sleep.merge_records import MAX_RECORDS, Record, sleep_span
from routines.timing.local_time import Span
from routines.timing.nights_and_naps import group_sleeps

CHUNK_BYTES = 1 << 20
MAX_ELEMENT_BYTES = 8 * CHUNK_BYTES
SLEEP_TYPE = "HKCategoryTypeIdentifierSleepAnalysis"


def read_apple_health(
    file: IO[bytes], tz: ZoneInfo, on_progress: Callable[[int], None] = lambda _: None
) -> list[Record]:
    """Time asleep where a device measured it, and time in bed on the nights when none did."""
    export = _Export(tz)
    done = 0
    for chunk in _body(file):
        export.xml.feed(chunk)
        done += len(chunk)
        on_progress(done)
    export.xml.feed(b"")
    check = partial(on_progress, done)
    sleeps = group_sleeps(export.asleep.spans, tz, check)
    ends = [sleep.span.end for sleep in sleeps]
    records = [Record(sleep.span, "apple_health", sleep.minutes_asleep) for sleep in sleeps]
    for in_bed in checked(group_sleeps(export.in_bed.spans, tz, check), check):
        following = bisect_right(ends, in_bed.span.start)
        if following == len(sleeps) or not sleeps[following].span.overlaps(in_bed.span):
            records.append(Record(in_bed.span, "apple_health"))
    return records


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


class _Spans:
    """Joins spans that touch as it grows, so that its size follows nights and not records."""

    def __init__(self) -> None:
        self.spans: list[Span] = []

    def add(self, span: Span) -> None:
        self.spans.append(span)
        if len(self.spans) < 2 * MAX_RECORDS:
            return
        joined: list[Span] = []
        for each in sorted(self.spans, key=lambda span: span.start):
            if not joined or each.start > joined[-1].end:
                joined.append(each)
            elif each.end > joined[-1].end:
                joined[-1] = Span(joined[-1].start, each.end)
        if len(joined) > MAX_RECORDS:
            raise TooLarge(f"The export has more than {MAX_RECORDS:,} separate spells of sleep.")
        self.spans = joined


class _Export:
    def __init__(self, tz: ZoneInfo) -> None:
        self.tz = tz
        self.asleep, self.in_bed = _Spans(), _Spans()
        self.xml = XmlStream(max_tag_bytes=MAX_ELEMENT_BYTES, on_open=self._open)

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        if attributes.get("type") != SLEEP_TYPE or name != "Record":
            return
        value = attributes.get("value", "")
        spans = self.asleep if "Asleep" in value else self.in_bed if "InBed" in value else None
        start, end = attributes.get("startDate", ""), attributes.get("endDate", "")
        if spans is None or (start and start == end):
            return
        try:
            spans.add(sleep_span(_moment(start), _moment(end), self.tz))
        except ValueError as error:
            raise Invalid({"file": f"Line {self.xml.line}: {error}"}) from None


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.replace(" +", "+").replace(" -", "-"))
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a date like 2026-03-04 22:30:00 -0500.") from None
