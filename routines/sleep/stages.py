"""Sleep from spells of being asleep, awake and in bed, which several devices may record."""

from bisect import bisect_right
from datetime import timedelta
from operator import attrgetter
from zoneinfo import ZoneInfo

from holistic.errors import TooLarge
from holistic.tables.rows import Check, checked
from routines.sleep.merge_records import MAX_RECORDS, SleepRecord
from routines.timing.busy_time import merged
from routines.timing.local_time import MINUTE, Span
from routines.timing.nights_and_naps import group_sleeps


class Stages:
    """Joins spells that touch as it grows, so that its size follows nights and not records."""

    def __init__(self) -> None:
        self._spans: dict[str, list[Span]] = {"asleep": [], "awake": [], "in_bed": []}

    def add(self, stage: str, span: Span) -> None:
        self._spans[stage].append(span)
        if len(self._spans[stage]) >= 2 * MAX_RECORDS:
            self._spans[stage] = merged(self._spans[stage])
            if len(self._spans[stage]) > MAX_RECORDS:
                raise TooLarge(
                    f"The export has more than {MAX_RECORDS:,} separate spells of sleep."
                )

    def records(self, source: str, tz: ZoneInfo, check: Check) -> list[SleepRecord]:
        """Time asleep, and time in bed where stages were recorded for less than half of it."""
        asleep, awake = self._spans["asleep"], merged(self._spans["awake"])
        staged = merged(asleep + awake)
        records = [
            SleepRecord(s.span, source, s.minutes_asleep) for s in group_sleeps(asleep, tz, check)
        ]
        for bed in checked(group_sleeps(self._spans["in_bed"], tz, check), check):
            if 2 * _minutes_within(bed.span, staged) < bed.minutes_asleep:
                minutes = bed.minutes_asleep - _minutes_within(bed.span, awake)
                records.append(SleepRecord(bed.span, source, minutes))
        return records

    def recordings(self, source: str, check: Check) -> list[SleepRecord]:
        """Each unbroken run of stages, with the time awake at its ends."""
        asleep = merged(self._spans["asleep"])
        runs = merged(span for spans in self._spans.values() for span in spans)
        return [
            SleepRecord(run, source, _minutes_within(run, asleep)) for run in checked(runs, check)
        ]


def _minutes_within(span: Span, joined: list[Span]) -> int:
    first = bisect_right(joined, span.start, key=attrgetter("end"))
    last = bisect_right(joined, span.end, key=attrgetter("start"))
    shared = (min(span.end, s.end) - max(span.start, s.start) for s in joined[first:last])
    return sum(shared, timedelta()) // MINUTE
