"""Why a step is not given to a member. It was written for many, so doubt counts against it."""

import re
from enum import StrEnum
from itertools import groupby

from holistic.accounts.models import Member
from routines.common.choices import Anchor
from routines.constraints.contents import contents_of, read_contents
from routines.constraints.member_limits import MemberLimits
from routines.models import Commitment
from routines.profiles.editing import profile_of
from routines.profiles.hours import hours_on
from routines.timing.layouts import Hours
from routines.timing.local_time import DAY_MINUTES, minute_of_day


class Reason(StrEnum):
    BREAKS_LIMITS = "breaks_limits"
    NEEDS_REVIEW = "needs_review"
    UNKNOWN_EXERCISE = "unknown_exercise"
    UNKNOWN_FOOD = "unknown_food"
    MEDICATION = "medication"
    TOO_MANY = "too_many"


# To follow a title. They hold none of a constraint's words.
EXPLANATIONS: dict[str, str] = {
    Reason.BREAKS_LIMITS: "breaks their limits",
    Reason.NEEDS_REVIEW: "waits for a constraint to be reviewed",
    Reason.UNKNOWN_EXERCISE: "is exercise that the table of terms can't check against their limits",
    Reason.UNKNOWN_FOOD: "may be food that the table of terms can't check against their limits",
    Reason.MEDICATION: "is or looks like a medication, so a person must confirm it as it now is",
    Reason.TOO_MANY: "would give them too many commitments",
}
# The shares of a waking day between which each meal is likely.
MEAL_SHARES: dict[str, tuple[float, float]] = {
    Anchor.BREAKFAST: (0.03, 0.1),
    Anchor.LUNCH: (0.32, 0.42),
    Anchor.DINNER: (0.72, 0.8),
}
_MEASURE = re.compile(r"[\d.]*(?:lit(?:re|er)s?|m?l|oz|g|grams?|pints?|kcal|calories?)")


def reason_to_hold(commitment: Commitment, member: Member, limits: MemberLimits) -> Reason | None:
    if not limits.limits or commitment.is_medication:
        return None
    contents = contents_of(commitment, limits.table)
    moves = contents.is_exercise or contents.mentions_movement
    feeds = contents.is_food or contents.mentions_food
    breaches = limits.breaches(commitment)
    if any(not each.constraint.doubt for each in breaches):
        return Reason.BREAKS_LIMITS
    unsure = [each.limits for each in limits.constraints if each.doubt]
    if breaches or any((moves and e.limits_body) or (feeds and e.avoid_foods) for e in unsure):
        return Reason.NEEDS_REVIEW
    if contents.is_exercise and limits.limits.limits_body and not contents.mentions_movement:
        return Reason.UNKNOWN_EXERCISE
    title = read_contents(limits.table, commitment.title)
    is_unknown = not title.names_a_food and not all(map(_MEASURE.fullmatch, title.unknown_words))
    if feeds and limits.limits.avoid_foods and is_unknown:
        return Reason.UNKNOWN_FOOD
    closed = {minute for hours in limits.known_closed_hours(commitment) for minute in hours.minutes}
    if closed:
        profile = profile_of(member)
        days = {hours_on(profile, weekday) for weekday in range(7)}
        if not all(_fits(commitment, day, closed) for day in days):
            return Reason.BREAKS_LIMITS
    return None


def _fits(commitment: Commitment, day: Hours, closed: set[int]) -> bool:
    """One with a time or an anchor must be clear of the closed minutes. Others need some room."""
    first, last = _possible_minutes(commitment, day)
    minutes = [minute % DAY_MINUTES for minute in range(first, last)]
    if closed.isdisjoint(minutes):
        return True
    if commitment.at is not None or commitment.anchor:
        return False
    usable = {minute % DAY_MINUTES for minute in range(day.wake, day.bed)} - closed
    runs = groupby(minute in usable for minute in minutes)
    return any(is_usable and len(list(run)) >= commitment.minutes for is_usable, run in runs)


def _possible_minutes(commitment: Commitment, day: Hours) -> tuple[int, int]:
    length = commitment.minutes
    if commitment.at is not None:
        return minute_of_day(commitment.at), minute_of_day(commitment.at) + length
    if commitment.anchor == Anchor.WAKING:
        return day.wake, day.wake + length
    if commitment.anchor == Anchor.BED:
        return day.bed - length, day.bed
    if commitment.anchor:
        early, late = (round(day.minutes * share) for share in MEAL_SHARES[commitment.anchor])
        return day.wake + early, day.wake + late + length
    first = day.wake if commitment.earliest is None else minute_of_day(commitment.earliest)
    last = day.bed if commitment.latest is None else minute_of_day(commitment.latest)
    return first, first + ((last - first) % DAY_MINUTES or DAY_MINUTES)
