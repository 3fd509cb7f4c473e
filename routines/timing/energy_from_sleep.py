"""An estimate of energy from sleep, by the SAFTE equations (Hursh and others, 2004)."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache, lru_cache
from math import cos, exp, pi
from zoneinfo import ZoneInfo

from routines.timing.layouts import Hours
from routines.timing.local_time import DAY_MINUTES, MINUTE, QUARTER, Span, minute_instant
from routines.timing.nights_and_naps import MIN_NIGHT_MINUTES, SleepPeriod

CAPACITY = 2880
# Units of the reservoir a minute.
USE_AWAKE = 0.5
MAX_REFILL = 3.4
REFILL_BY_DEBT = 0.0026564
REFILL_BY_RHYTHM = 0.55

GROGGINESS = 5
GROGGY_MINUTES = 40
HISTORY_DAYS = 7
# Minutes after mid-sleep.
RHYTHM_PEAK = 15 * 60
AFTERNOON_DIP = 11 * 60 + 30

# A rested person's best effectiveness, and the levels that a day is drawn between.
RESTED = 95
LOWEST_LEVEL, TIRED_TOP_LEVEL, RESTED_TOP_LEVEL = 20, 50, 90


def mid_sleep(usual: Hours) -> int:
    """The middle of the night before the day, in minutes from its midnight."""
    return usual.wake - (DAY_MINUTES - usual.minutes) // 2


def estimate_levels(
    waking: Span, usual: Hours, sleeps: Sequence[SleepPeriod], tz: ZoneInfo
) -> list[float]:
    """A level from 0 to 100 for each quarter hour of the waking day."""
    day = waking.start.astimezone(tz).date()
    peak = minute_instant(day, mid_sleep(usual) + RHYTHM_PEAK, tz)
    reservoir = _reservoir_on_waking(waking.start, _slept(waking, usual, sleeps, tz), peak)
    effectiveness = []
    since_peak = (waking.start - peak) // MINUTE
    for awake in range(0, waking.minutes, QUARTER):
        left = max(reservoir - USE_AWAKE * awake, 0) / CAPACITY
        rhythm = _rhythm((since_peak + awake) % DAY_MINUTES)
        grogginess = GROGGINESS * exp(-awake / GROGGY_MINUTES)
        effectiveness.append(100 * left + rhythm * (7 + 5 * (1 - left)) - grogginess)
    return _scaled(effectiveness)


@cache
def _rhythm(minutes_after_peak: int) -> float:
    hours = minutes_after_peak / 60
    return cos(2 * pi * hours / 24) + 0.5 * cos(4 * pi * (hours - 3) / 24)


def _slept(waking: Span, usual: Hours, sleeps: Sequence[SleepPeriod], tz: ZoneInfo) -> list[Span]:
    """The recorded sleep, and the usual night wherever none was recorded."""
    today = waking.start.astimezone(tz).date()
    recorded = {sleep.day for sleep in sleeps if sleep.minutes_asleep >= MIN_NIGHT_MINUTES}
    days = (today - timedelta(back) for back in range(HISTORY_DAYS))
    return [sleep.span for sleep in sleeps] + [
        Span(minute_instant(day, usual.bed - DAY_MINUTES, tz), minute_instant(day, usual.wake, tz))
        for day in days
        if day not in recorded
    ]


def _reservoir_on_waking(wake: datetime, slept: Sequence[Span], peak: datetime) -> float:
    history = Span(wake - timedelta(HISTORY_DAYS), wake)
    asleep = frozenset(
        quarter
        for span in slept
        if span.overlaps(history)
        for quarter in range(
            history.offset(span.start) // QUARTER, history.offset(span.end) // QUARTER
        )
    )
    return _reservoir_after(asleep, (history.start - peak) // MINUTE % DAY_MINUTES)


@lru_cache(maxsize=256)
def _reservoir_after(asleep: frozenset[int], since_peak: int) -> float:
    """Days that follow the same week of sleep share the answer."""
    reservoir = float(CAPACITY)
    for quarter in range(HISTORY_DAYS * DAY_MINUTES // QUARTER):
        rate = -USE_AWAKE
        if quarter in asleep:
            rhythm = _rhythm((since_peak + quarter * QUARTER) % DAY_MINUTES)
            need = REFILL_BY_DEBT * (CAPACITY - reservoir) - REFILL_BY_RHYTHM * rhythm
            rate = min(max(need, 0), MAX_REFILL)
        reservoir = min(max(reservoir + rate * QUARTER, 0), CAPACITY)
    return reservoir


def _scaled(effectiveness: Sequence[float]) -> list[float]:
    """Stretch the day's narrow range of levels. Short sleep lowers the top, so that it shows."""
    low, high = min(effectiveness), max(effectiveness)
    top = max(RESTED_TOP_LEVEL - 2 * max(RESTED - high, 0), TIRED_TOP_LEVEL)
    return [
        LOWEST_LEVEL + (top - LOWEST_LEVEL) * (value - low) / (high - low)
        for value in effectiveness
    ]
