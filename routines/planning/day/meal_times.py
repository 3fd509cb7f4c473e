"""When a member would eat on a day with nothing in the way."""

from collections.abc import Sequence

from routines.common.choices import Meal
from routines.planning.day.timetable import Clock
from routines.timing.gaps import Gap
from routines.timing.local_time import HOUR, QUARTER

MEAL_MINUTES: dict[str, int] = {Meal.BREAKFAST: 20, Meal.LUNCH: 30, Meal.DINNER: 45}
# From the end of a meal to the start of exercise.
BEFORE_EXERCISE = 45
# A shorter event inside a long stretch is an appointment, which a break must go around.
APPOINTMENT = 3 * HOUR
# However early someone gets up, lunch is no longer than this after waking.
LATEST_LUNCH = 6 * HOUR + 30
# A longer day has extra meals at its end, and not wider gaps.
LONGEST_DAY = 17 * HOUR
# A shorter day has room for two meals.
SHORT_DAY = 11 * HOUR
# The body digests worst in the small hours, so the last main meal of a night comes before them.
SMALL_HOURS = (HOUR, 6 * HOUR)


def usual_meal_times(day: Clock, breaks: Sequence[Gap] = ()) -> dict[str, int]:
    """`breaks` are blocks that a layout sets aside for rest, which lunch will wait for."""
    woke, length = day.reading(day.wake), min(day.bed - day.wake, LONGEST_DAY)
    lunch, dinner = min(length * 3 // 8, 5 * HOUR + 30), length - min(4 * HOUR, length // 4)
    if 2 * HOUR <= woke <= 11 * HOUR and length >= 12 * HOUR:
        # People who keep ordinary hours eat when those around them do.
        lunch = max(min(max(woke + lunch, 12 * HOUR), 13 * HOUR) - woke, 4 * HOUR + 30)
        lunch = min(lunch, LATEST_LUNCH)
        usual = min(max(woke + dinner, 18 * HOUR + 30), 19 * HOUR + 30) - woke
        dinner = min(max(usual, lunch + 6 * HOUR), length - 3 * HOUR)
        lunch = min(lunch, dinner - 4 * HOUR)
    elif length < SHORT_DAY:
        lunch, dinner = length * 3 // 8, max(length - 3 * HOUR - 30, length * 5 // 8)
    elif SMALL_HOURS[0] < (reading := day.reading(day.wake + dinner)) < SMALL_HOURS[1]:
        sooner = dinner - (reading - 30)
        if sooner >= 7 * HOUR:
            lunch, dinner = min(lunch, sooner // 2), sooner
    for start, end in breaks:
        patience = 2 * HOUR if end - start <= 90 else HOUR
        if 0 < start - day.wake - lunch <= patience and start + 5 * HOUR <= day.bed:
            lunch = start - day.wake + -start % QUARTER
            dinner = max(dinner, min(lunch + 5 * HOUR, length - 150))
            break
    after_waking = {Meal.BREAKFAST: 44, Meal.LUNCH: lunch, Meal.DINNER: dinner}
    return {meal: (day.wake + at) // QUARTER * QUARTER for meal, at in after_waking.items()}


def meal_gaps(times: dict[str, int], meals: Sequence[str]) -> list[Gap]:
    return [(times[meal], times[meal] + MEAL_MINUTES[meal]) for meal in meals]
