"""Arithmetic on stretches of whole minutes."""

from collections.abc import Iterable, Sequence

Gap = tuple[int, int]

STEP = 5


def without(gaps: Iterable[Gap], holes: Iterable[Gap]) -> list[Gap]:
    """What the holes leave. A hole of no length cuts a gap in two."""
    left, holes = [], sorted(holes)
    for start, end in gaps:
        for first, last in holes:
            if first < end and last > start:
                left.append((start, first))
                start = last
        left.append((start, end))
    return [(start, end) for start, end in left if start < end]


def common(these: Iterable[Gap], those: Sequence[Gap]) -> list[Gap]:
    pairs = ((max(a, c), min(b, d)) for a, b in these for c, d in those)
    return [(start, end) for start, end in pairs if start < end]


def holds(gaps: Iterable[Gap], part: Gap) -> bool:
    return any(start <= part[0] and part[1] <= end for start, end in gaps)


def total(gaps: Iterable[Gap]) -> int:
    return sum(end - start for start, end in gaps)


def nearest(target: int, length: int, *choices: Iterable[Gap], reach: int = 10**6) -> Gap | None:
    """The place that starts nearest `target`, within `reach`, in the first choice that has one."""
    for gaps in choices:
        starts = [_start_in(gap, target, length) for gap in gaps if gap[1] - gap[0] >= length]
        start = min(starts, key=lambda start: (abs(start - target), start), default=None)
        if start is not None and abs(start - target) <= reach:
            return start, start + length
    return None


def _start_in(gap: Gap, target: int, length: int) -> int:
    """A start that has to move goes to a round time, if there is room."""
    first, last = gap[0], gap[1] - length
    if target < first:
        return min(first + -first % STEP, last)
    return max(last - last % STEP, first) if target > last else target
