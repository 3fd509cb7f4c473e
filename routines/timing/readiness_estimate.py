"""How hard a day should be, from a wearable's score or from sleep debt."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from statistics import fmean

from routines.common.choices import Readiness
from routines.timing.nights_and_naps import RECENT_NIGHTS

NEEDED_HOURS = 8
SHORT_AVERAGE_HOURS = 6.25
SHORT_NIGHT_HOURS = 5
RESTED_HOURS = 7.75
NIGHTS_TO_BE_RESTED = 3


@dataclass(frozen=True)
class ReadinessEstimate:
    mode: Readiness
    reason: str


def from_score(score: float) -> ReadinessEstimate:
    mode = (
        Readiness.PERFORMANCE
        if score > 75
        else Readiness.PRODUCTIVE
        if score >= 50
        else Readiness.RECOVERY
    )
    return ReadinessEstimate(mode, f"The wearable's readiness score is {score:g}.")


def from_minutes(slept: Iterable[tuple[date, int]], *, day: date) -> ReadinessEstimate | None:
    """Judge the week up to `day`, naps included. A day with no record is unknown, not sleepless."""
    minutes: Counter[date] = Counter()
    for woke, asleep in slept:
        if 0 <= (day - woke).days < RECENT_NIGHTS:
            minutes[woke] += asleep
    # Under two hours in a day is a nap with the night unrecorded.
    hours = {night: total / 60 for night, total in minutes.items() if total >= 120}
    if not hours:
        return None
    average, latest = fmean(hours.values()), hours[max(hours)]
    debt = max(NEEDED_HOURS - average, 0) * len(hours)
    nights = "1 night" if len(hours) == 1 else f"{len(hours)} nights"
    reason = f"Sleep averaged {average:.1f} hours over {nights}, a debt of {debt:.1f} hours."
    if average < SHORT_AVERAGE_HOURS:
        return ReadinessEstimate(Readiness.RECOVERY, reason)
    if day in hours and latest < SHORT_NIGHT_HOURS:
        return ReadinessEstimate(
            Readiness.RECOVERY, f"Last night's sleep was only {latest:.1f} hours."
        )
    rested = len(hours) >= NIGHTS_TO_BE_RESTED and min(average, latest) >= RESTED_HOURS
    return ReadinessEstimate(Readiness.PERFORMANCE if rested else Readiness.PRODUCTIVE, reason)
