"""Choose a sleep for each date, by dynamic programming over the days that lie between them."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from math import inf

from routines.timing.body_clock import Night
from routines.timing.layouts import MIN_WAKING_MINUTES
from routines.timing.local_time import DAY, DAY_MINUTES, HOUR, MINUTE
from routines.timing.sleep_options import MISSED_SLEEP_COST, SleepOption

# Every third date of the calendar is settled first, from the two nights either side of it, and the
# dates between are then fitted to those. So no answer depends on which dates were asked for.
SETTLED_EVERY = 3
LOOK_AROUND = 2

# Nobody falls asleep more than about this much sooner after waking than they are used to.
SOONEST_BED = 3 * HOUR
# After a short sleep they can do so sooner: once they have been up this many times as long.
AWAKE_FOR_SLEEP = 1.75
LONG_DAY = 20 * HOUR
# Room for a shift of 24 hours and the way there and back.
LONGEST_DAY = 27 * HOUR
# For each minute. A day that is too short is worth moving a sleep for. One that is long, or follows
# no sleep, is worth only a lie-in or an early night.
TOO_SOON_COST = 1.5
LONG_DAY_COST = 0.75
OVER_A_DAY_COST = 4
OUT_OF_BOUNDS_COST = 1000


def dates_searched(first: date, last: date) -> tuple[date, date]:
    """The first and last of the nights that decide those from `first` to `last`."""
    before, after = first.toordinal() % SETTLED_EVERY, -last.toordinal() % SETTLED_EVERY
    return first - timedelta(before + LOOK_AROUND), last + timedelta(after + LOOK_AROUND)


def choose_sleeps(
    nights: Mapping[date, Night], options: Mapping[date, Sequence[SleepOption]]
) -> dict[date, SleepOption]:
    """`options` covers the dates that `dates_searched` gave, in order."""
    days = list(options)
    rows = [options[day] for day in days]
    usual = [(nights[day + DAY].span.start - nights[day].span.end) // MINUTE for day in days]
    settled = {}
    for n in range(LOOK_AROUND, len(days) - LOOK_AROUND, SETTLED_EVERY):
        around = slice(n - LOOK_AROUND, n + LOOK_AROUND + 1)
        settled[n] = _cheapest(rows[around], usual[around])[LOOK_AROUND]
    chosen = dict(settled)
    for n in list(settled)[:-1]:
        end = n + SETTLED_EVERY
        between = [[settled[n]], *rows[n + 1 : end], [settled[end]]]
        chosen.update(enumerate(_cheapest(between, usual[n:end]), start=n))
    return {days[n]: sleep for n, sleep in chosen.items()}


def _cheapest(rows: Sequence[Sequence[SleepOption]], usual: Sequence[int]) -> list[SleepOption]:
    # No option can win that costs more, over its row's best, than the days between all the best.
    best = [row[0] for row in rows]
    slack = sum(map(_day_cost, best, best[1:], usual))
    rows = [[sleep for sleep in row if sleep.cost <= row[0].cost + slack] for row in rows]
    paths = [(sleep.cost, [sleep]) for sleep in rows[0]]
    for row, usual_minutes in zip(rows[1:], usual, strict=False):
        paths = sorted(_extended(paths, sleep, usual_minutes) for sleep in row)
    return paths[0][1]


def _extended(
    paths: Sequence[tuple[float, list[SleepOption]]], sleep: SleepOption, usual: int
) -> tuple[float, list[SleepOption]]:
    lowest, chosen = inf, paths[0][1]
    for cost, path in paths:
        if cost >= lowest:
            break
        if (total := cost + _day_cost(path[-1], sleep, usual)) < lowest:
            lowest, chosen = total, path
    return lowest + sleep.cost, [*chosen, sleep]


def _day_cost(before: SleepOption, after: SleepOption, usual: int) -> float:
    """Of the waking day between two sleeps, where an empty calendar would give `usual` minutes."""
    awake = after.bed - before.wake
    if awake < MIN_WAKING_MINUTES:
        return OUT_OF_BOUNDS_COST * (DAY_MINUTES + MIN_WAKING_MINUTES - awake)
    soonest = min(min(usual, LONG_DAY) - SOONEST_BED, AWAKE_FOR_SLEEP * before.minutes)
    overdue = after.bed + before.owed - before.bed - DAY_MINUTES if before.owed else 0
    cost = TOO_SOON_COST * max(soonest - awake, 0) + MISSED_SLEEP_COST * max(overdue, 0)
    long = max(LONG_DAY, usual) if before.parts else MIN_WAKING_MINUTES
    # A date that is lived twice, across the date line, is long whatever is done.
    over = awake - max(usual - LONGEST_DAY, 0)
    return (
        cost
        + LONG_DAY_COST * max(awake - long, 0)
        + OVER_A_DAY_COST * max(over - DAY_MINUTES, 0)
        + OUT_OF_BOUNDS_COST * max(over - LONGEST_DAY, 0)
    )
