"""The arithmetic of placement: lengths and starts, in minutes, within a block's free gaps."""

from collections.abc import Mapping, Sequence

from routines.common.limits import MIN_TASK_MINUTES

Gap = tuple[int, int]

# A task is dropped rather than cut below this, unless its block would be left nearly empty.
WORTHWHILE_MINUTES = 15
FEWEST_TASKS = 2
STEP = 5
LONGEST_PAUSE = 45


def choose_lengths(
    wanted: Sequence[int], ranks: Sequence[int], gaps: Sequence[Gap]
) -> dict[int, int]:
    """The lengths of the tasks that stay, by index and in order. Rank 0 is served first."""
    by_rank = sorted(range(len(wanted)), key=lambda index: ranks[index])
    longest = max((end - start for start, end in gaps), default=0)
    lengths: dict[int, int] = {}
    worthwhile = min(WORTHWHILE_MINUTES, longest)
    for floor, most in ((worthwhile, len(wanted)), (MIN_TASK_MINUTES, FEWEST_TASKS)):
        lengths = {}
        for index in by_rank:
            trial = lengths | {index: min(wanted[index], floor)}
            if len(trial) <= most and _fits(trial, gaps):
                lengths = trial
        if len(lengths) >= min(FEWEST_TASKS, len(wanted)):
            break

    # Everything gets half of its time before anything gets all of it.
    for goals in ([min(minutes, longest) // 2 for minutes in wanted], wanted):
        for rank in sorted(set(ranks)):
            _grow(lengths, {index: goals[index] for index in lengths if ranks[index] == rank}, gaps)
    return dict(sorted(lengths.items()))


def _grow(lengths: dict[int, int], goals: Mapping[int, int], gaps: Sequence[Gap]) -> None:
    """Lengthen tasks in turn, until each reaches its goal or runs out of room."""
    if _fits(full := lengths | {i: max(goal, lengths[i]) for i, goal in goals.items()}, gaps):
        lengths.update(full)
        return
    growing = list(goals)
    while growing:
        index = growing.pop(0)
        longer = min(lengths[index] // STEP * STEP + STEP, goals[index])
        if longer > lengths[index] and _fits(lengths | {index: longer}, gaps):
            lengths[index] = longer
            growing.append(index)


def _fits(lengths: Mapping[int, int], gaps: Sequence[Gap]) -> bool:
    cursor = 0
    for _, length in sorted(lengths.items()):
        ranges = start_ranges(length, gaps, cursor)
        if not ranges:
            return False
        cursor = ranges[0][0] + length
    return True


def start_ranges(
    length: int, gaps: Sequence[Gap], earliest: int, latest: int | None = None
) -> list[Gap]:
    """The first and last possible start in each gap that can hold the task."""
    ranges = (
        (max(start, earliest), end - length if latest is None else min(end - length, latest))
        for start, end in gaps
    )
    return [(first, last) for first, last in ranges if first <= last]


def nearest_start(target: int, ranges: Sequence[Gap]) -> int:
    starts = (min(max(target, first), last) for first, last in ranges)
    return min(starts, key=lambda start: abs(start - target))


def choose_starts(
    lengths: Sequence[int], wishes: Sequence[int | None], gaps: Sequence[Gap], *, phase: int
) -> list[int]:
    """Starts for tasks that are known to fit. `phase` is the clock's minute at position 0."""
    latest = _latest_starts(lengths, gaps, {})
    pinned, cursor = {}, 0
    for index, (length, wish) in enumerate(zip(lengths, wishes, strict=True)):
        start = nearest_start(wish or 0, start_ranges(length, gaps, cursor, latest[index]))
        if wish is not None:
            pinned[index] = start
        cursor = start + length

    # The others share out the slack before the next pinned task, or the end of the block.
    latest = _latest_starts(lengths, gaps, pinned)
    starts, cursor = [], 0
    for index, length in enumerate(lengths):
        ranges = start_ranges(length, gaps, cursor, latest[index])
        sharing = min((i for i in pinned if i > index), default=len(lengths)) - index + 1
        slack = sum(last - first for first, last in ranges)
        pause = min(slack // sharing, LONGEST_PAUSE) if index else 0
        target = ranges[0][0] + pause
        target += _to_round_time(phase + target, pause)
        starts.append(pinned.get(index, nearest_start(target, ranges)))
        cursor = starts[-1] + length
    return starts


def _to_round_time(minute: int, pause: int) -> int:
    return -(minute % 15) if pause >= 20 else -minute % STEP


def _latest_starts(
    lengths: Sequence[int], gaps: Sequence[Gap], pinned: Mapping[int, int]
) -> list[int]:
    starts: list[int] = []
    for index in reversed(range(len(lengths))):
        limit = starts[-1] - lengths[index] if starts else None
        starts.append(pinned.get(index, start_ranges(lengths[index], gaps, 0, limit)[-1][1]))
    return starts[::-1]
