"""A nap, for a day that is very long or that follows too little sleep."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from routines.timing.local_time import DAY_MINUTES, HOUR, Span, next_five_minutes
from routines.timing.sleep_options import Gap, SleepOption, instant, minute, within
from routines.timing.sleep_search import LONG_DAY, LONGEST_DAY

SHORTEST_NAP = 30
LONGEST_CATCH_UP = 2 * HOUR
# Less than an hour is not worth going back to bed for.
WORTH_CATCHING_UP = HOUR
BEST_AFTER_WAKING = 6 * HOUR
SOONEST_AFTER_WAKING = 3 * HOUR
# A later nap would spoil the sleep that follows.
LATEST_BEFORE_BED = 4 * HOUR
# Time to wake fully and eat before going out, where there is room.
TIME_TO_EAT = HOUR


class UnderWay(NamedTuple):
    """A day that has begun, with the naps in its stored plan."""

    now: datetime
    naps: Sequence[Span]


def plan_nap(
    before: SleepOption, after: SleepOption, gaps: Sequence[Gap], day: UnderWay | None = None
) -> Span | None:
    """A nap that is new to a day under way is not put in its past."""
    nap = _best_nap(before, after, gaps)
    if not nap or not day or nap.start >= day.now or nap in day.naps:
        return nap
    for planned in day.naps:
        times = minute(planned.start), minute(planned.end)
        if within(gaps, *times) == [times]:
            return planned
    return _best_nap(before, after, within(gaps, minute(next_five_minutes(day.now)), after.bed))


def _best_nap(before: SleepOption, after: SleepOption, gaps: Sequence[Gap]) -> Span | None:
    awake = after.bed - before.wake
    ahead = min((awake - (DAY_MINUTES - before.need)) // 3, before.need) if awake > LONG_DAY else 0
    behind = min(before.missed, LONGEST_CATCH_UP) if before.missed >= WORTH_CATCHING_UP else 0
    wanted = max(ahead, behind)
    best = before.wake + ((awake - wanted) // 2 if awake > LONGEST_DAY else BEST_AFTER_WAKING)
    first = before.wake + SOONEST_AFTER_WAKING
    if not before.parts:
        best = first = before.wake
    last = after.bed - LATEST_BEFORE_BED
    naps = []
    for start, end in within(gaps, first, last):
        length = min(wanted, end - start) // SHORTEST_NAP * SHORTEST_NAP
        latest = end - length - (TIME_TO_EAT if end < last else 0)
        at = max(min(best // 15 * 15, latest), start)
        if length > 0:
            naps.append((-length, abs(at - best), Span(instant(at), instant(at + length))))
    return min(naps)[-1] if naps else None
