"""The sleeps that could end on one date, and what each would cost the member.

Times are whole minutes since 1970. Costs are in minutes too: moving a sleep by one costs one.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, time
from itertools import chain
from math import inf
from typing import NamedTuple

from routines.timing.body_clock import Night
from routines.timing.local_time import DAY, DAY_MINUTES, HOUR, Span, local_instant, minute_instant

Gap = tuple[float, float]
Parts = tuple[tuple[int, int], ...]

# Between an event and bed, and between waking and an event.
SETTLING_MINUTES = 30
DOSE_MINUTES = 10
SHORTEST_SLEEP = 2 * HOUR
# An early night or a lie-in adds up to this much.
MOST_EXTRA = 2 * HOUR
# A sleep may go on after an interruption of up to this long, if each part is worth lying down for.
LONGEST_PAUSE = 3 * HOUR
SHORTEST_PART = HOUR
# A night is lost when events take this share of it.
LOST_SHARE = 0.7
# The sleep after a last lost night is cut to this share, so that the next can be at its usual time.
WAY_BACK_SHARE = 5 / 8
# Nearer than this to the next night, it is better to stay up for that.
WAY_BACK_BEFORE_BED = 9 * HOUR
MISSED_SLEEP_COST = 10
PAUSE_COST = 3 * HOUR
DOSE_COST = 200


class SleepOption(NamedTuple):
    """With no `parts` there is no sleep: one day gives way to the next at `wake`."""

    cost: float
    bed: int
    wake: int
    parts: Parts
    minutes: int
    need: int
    # What a sleep on the way back from night work leaves for the next to give, within 24 hours.
    owed: int = 0

    @property
    def missed(self) -> int:
        return max(self.need - self.minutes, 0)

    @property
    def spans(self) -> tuple[Span, ...]:
        return tuple(Span(instant(start), instant(end)) for start, end in self.parts)


def minute(at: datetime) -> int:
    return int(at.timestamp()) // 60


def instant(minutes: int) -> datetime:
    return datetime.fromtimestamp(minutes * 60, UTC)


def gaps_for_sleep(busy: Sequence[Span]) -> list[Gap]:
    """The free time around merged spans, less the time to settle, on five-minute marks."""
    starts = [-inf, *(-(-minute(span.end) // 5) * 5 + SETTLING_MINUTES for span in busy)]
    ends = [*(minute(span.start) // 5 * 5 - SETTLING_MINUTES for span in busy), inf]
    return [(start, end) for start, end in zip(starts, ends, strict=True) if start < end]


def within(gaps: Sequence[Gap], first: int, last: int) -> list[tuple[int, int]]:
    return [(int(max(a, first)), int(min(b, last))) for a, b in gaps if a < last and first < b]


def is_last_lost(night: Night, following: Sequence[Night], gaps: Sequence[Gap]) -> bool:
    """Whether events take this night but not those `following`, and the next can start on time."""

    def taken(span: Span) -> float:
        free = within(gaps, minute(span.start), minute(span.end))
        return 1 - sum(end - start for start, end in free) / span.minutes

    return (
        taken(night.span) >= LOST_SHARE
        and all(taken(later.span) < LOST_SHARE for later in following)
        and not taken(following[0].span.part(HOUR, 4 * HOUR))
    )


def sleep_options(
    night: Night,
    gaps: Sequence[Gap],
    *,
    back_to: Night | None,
    doses: Sequence[time] = (),
    earliest_bed: datetime | None = None,
    fixed_wake: datetime | None = None,
) -> list[SleepOption]:
    """Cheapest first, and never none. `back_to` is the next night, if this is the last one lost."""
    usual_bed, usual_wake = minute(night.span.start), minute(night.span.end)
    first = minute(minute_instant(night.day, 0, night.tz))
    last = minute(minute_instant(night.day, DAY_MINUTES, night.tz)) - 5
    opens = minute(earliest_bed) if earliest_bed else first - DAY_MINUTES
    first, last = max(first, opens), max(last, opens)
    if fixed_wake:
        first = last = minute(fixed_wake)
        # The member is up by then, however soon the first event follows.
        gaps = [(a, last if 0 < last - b <= SETTLING_MINUTES else b) for a, b in gaps]
    hourly = {*range(first + (usual_wake - first) % HOUR, last + 1, HOUR)} or {first}
    due = _outside(night, doses)
    free = [(_after_doses(start, due), end) for start, end in within(gaps, opens, last)]
    too_late = minute(back_to.local_bed) - WAY_BACK_BEFORE_BED if back_to else inf
    # Only a sleep that moves by choice, as for a lie-in, gives way to a dose.
    is_free = any(start <= usual_bed and usual_wake <= end for start, end in free)

    def need_from(bed: int) -> int:
        is_short = back_to and bed >= (usual_bed + usual_wake) / 2
        return round(night.need * WAY_BACK_SHARE / 30) * 30 if is_short else night.need

    def ending_in(gap: int) -> Iterator[Parts]:
        start, end = free[gap]
        for wake in {*hourly, end, start + need_from(start)}:
            if max(first, start + SHORTEST_PART) <= wake <= end:
                yield from _back_from(wake, night.need, free[: gap + 1])
                early = range(0, MOST_EXTRA + 1, HOUR) if wake == usual_wake else [0]
                for bed in (max(usual_bed - extra, start) for extra in early):
                    if 0 < wake - bed <= usual_wake - usual_bed + MOST_EXTRA:
                        yield ((bed, wake),)

    def priced(parts: Parts) -> SleepOption:
        bed, wake, need = parts[0][0], parts[-1][1], need_from(parts[0][0])
        minutes = sum(end - start for start, end in parts)
        cost = (abs(bed - usual_bed) + abs(wake - usual_wake)) / 2
        cost += MISSED_SLEEP_COST * max(need - minutes, 0) + PAUSE_COST * (len(parts) - 1)
        cost += DOSE_COST * (is_free and any(bed <= at < wake for at in due))
        return SleepOption(cost, bed, wake, parts, minutes, need, night.need - need)

    # Going without is dearer than any sleep, however far from the usual hours.
    without = MISSED_SLEEP_COST * night.need + DAY_MINUTES
    found = [
        SleepOption(without + abs(at - usual_wake), at, at, (), 0, night.need) for at in hourly
    ]
    if not night.is_skipped:
        sleeps = map(priced, set(chain.from_iterable(map(ending_in, range(len(free))))))
        found += [s for s in sleeps if s.minutes >= SHORTEST_SLEEP and s.bed <= too_late]
    return sorted(found)


def _outside(night: Night, times: Sequence[time]) -> list[int]:
    instants = (
        local_instant(day, at, night.tz) for day in (night.day - DAY, night.day) for at in times
    )
    return [minute(at) for at in instants if not night.span.start <= at < night.span.end]


def _after_doses(bed: int, due: Sequence[int]) -> int:
    """Someone who is up anyway waits a little for a dose."""
    waits = (
        at - at % 5 + DOSE_MINUTES for at in due if -DOSE_MINUTES < at - bed <= SETTLING_MINUTES
    )
    return max([bed, *waits])


def _back_from(wake: int, need: int, free: Sequence[tuple[int, int]]) -> Iterator[Parts]:
    """The sleep that ends at `wake`, then the same with each earlier part that it could use."""
    parts: Parts = ()
    for start, end in reversed(free):
        end = min(end, wake)
        if need <= 0 or (parts and parts[0][0] - end > LONGEST_PAUSE):
            return
        if end - start >= SHORTEST_PART:
            bed = max(end - max(need, SHORTEST_PART), start)
            parts = ((bed, end), *parts)
            need -= end - bed
            yield parts
