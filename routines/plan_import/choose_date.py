"""Decides which day a plan is for from the dates in its file, or says why it cannot."""

from collections.abc import Sequence
from datetime import date

from holistic.errors import Invalid
from routines.plan_import.find_dates import NEAR, Certainty, FoundDate
from routines.timing.local_time import YEARS


def day_in_file(dates: Sequence[FoundDate], today: date) -> tuple[date | None, list[str]]:
    """The day, with warnings. It is None if the file has no date that could be the plan's."""
    own = _surest(dates)
    if not own:
        return None, []
    first = own[0]
    if first.certainty is Certainty.OF_ANOTHER_OBJECT:
        # A date far from today, such as a birthday, is unlikely to be the plan's.
        near = [each for each in own[:20] if any(abs(d - today) <= NEAR for d in each.days(today))]
        if not near:
            return None, [f"The file's “{first.text}” was not taken as the date of the plan."]
        first = near[0]
    if first.certainty <= Certainty.MENTIONED:
        raise _refusal(f"The file mentions “{first.text}”, but gives no date as the plan's own.")
    with_year = next((each for each in own if each.has_year), None)
    # A date that is written in full decides a shorter form of it elsewhere in the file.
    around = min(with_year.readings(today), default=today) if with_year else today
    days = _readings(first, around)
    for other in own[1:]:
        if not (days := days & _readings(other, around)):
            raise _refusal(f"The file gives different dates: “{first.text}” and “{other.text}”.")
    if len(days) > 1 or (not with_year and _order_is_open(first, today)):
        either = " or ".join(map(in_words, sorted(days))) if len(days) > 1 else "two days"
        raise _refusal(f"The file's date, “{first.text}”, could mean {either}.")
    [day] = days
    return day, [] if with_year else [f"“{first.text}” has no year, and was read as {day.year}."]


def other_days_warning(dates: Sequence[FoundDate], day: date) -> list[str]:
    """Warn if the file gives several dates, since their tasks all go to the day that was named."""
    own = [each for each in _surest(dates) if each.certainty > Certainty.MENTIONED]
    shared: set[date] = set()
    for days in filter(None, (each.days(day) for each in own)):
        if not (shared := shared & days if shared else days):
            return [f"The file gives several dates. All its tasks were imported to {day}."]
    return []


def in_words(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def _surest(dates: Sequence[FoundDate]) -> list[FoundDate]:
    surest = max((each.certainty for each in dates), default=None)
    return [each for each in dict.fromkeys(dates) if each.certainty == surest]


def _order_is_open(found: FoundDate, today: date) -> bool:
    """Whether day and month could be swapped, as in 1/6. Being near today does not decide it."""
    figures = {(day.month, day.day) for day in found.days(today)}
    return found.weekday is None and len(figures) > 1


def _readings(found: FoundDate, around: date) -> set[date]:
    if readings := found.readings(around):
        return readings
    if not (days := found.days(around)):
        cause = f"is not a whole date between {YEARS[0]} and {YEARS[-1]}, in figures or English"
        raise _refusal(f"The file's date, “{found.text}”, {cause}.", "unreadable_date")
    if not found.has_year:
        raise _refusal(f"The file's date, “{found.text}”, has no year, and it is not clear which.")
    real = " or ".join(map(in_words, sorted(days)))
    raise _refusal(f"The file's date, “{found.text}”, has the wrong weekday for {real}.")


def _refusal(cause: str, code: str = "ambiguous_date") -> Invalid:
    fix = "Give the date with the upload, or write it in the file like “Date: 2026-12-19”."
    return Invalid({"date": f"{cause} {fix}"}, code=code)
