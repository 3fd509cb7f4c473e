"""The rules that a commitment's fields must keep together."""

from datetime import date

from holistic.errors import Invalid
from routines.commitments.requests import NewCommitment
from routines.models import Commitment
from routines.timing.local_time import DAY_MINUTES, minute_of_day
from routines.timing.repeats import first_due, last_day, rule_parts, start_decides_days

TIMINGS = (("at",), ("earliest", "latest"), ("anchor",))
REPEATS = (("rrule",), ("times_per_week",))
# A longer one is more likely to be two times in the wrong order.
LONGEST_WINDOW_OVER_MIDNIGHT = 12 * 60


def is_set(value: object) -> bool:
    return value is not None and value != ""


def check_commitment(commitment: Commitment, today: date) -> None:
    """Raise `Invalid` unless it can be planned. The commitment need not be saved."""
    timings = _in_use(commitment, TIMINGS)
    if len(timings) > 1:
        message = "Give only one of an exact time, a window and an anchor."
        raise Invalid({timings[1]: f"This contradicts {timings[0]}. {message}"})
    if len(_in_use(commitment, REPEATS)) > 1:
        raise Invalid({"times_per_week": "Give a rule for its days or times per week, not both."})
    if commitment.is_medication and not timings:
        message = "Give the time at which this medication is taken. Holistic never chooses one."
        raise Invalid({"at": message})
    if commitment.is_medication and commitment.times_per_week:
        message = "Give the days on which this medication is taken. Holistic never chooses them."
        raise Invalid({"times_per_week": message})
    _check_window(commitment)
    _check_dates(commitment, today)


def repeats(new: Commitment | NewCommitment, held: Commitment | NewCommitment) -> bool:
    """Whether one that they hold has the same title and time, on some of the same days."""

    def values(each: object, kinds: tuple[tuple[str, ...], ...]) -> dict[str, object]:
        named = {name: getattr(each, name) for kind in kinds for name in kind}
        return {name: value for name, value in named.items() if is_set(value)}

    return (
        new.title.casefold() == held.title.casefold()
        and values(new, TIMINGS) == values(held, TIMINGS)
        and values(held, REPEATS) in ({}, values(new, REPEATS))
        and (held.end is None or (new.start or date.min) <= held.end)
        and (new.end is None or (held.start or date.min) <= new.end)
        and not (new.rrule and start_decides_days(new.rrule) and new.start != held.start)
    )


def _in_use(commitment: Commitment, kinds: tuple[tuple[str, ...], ...]) -> list[str]:
    """The name of one field from each kind that has any set."""
    names = ([name for name in kind if is_set(getattr(commitment, name))] for kind in kinds)
    return [found[0] for found in names if found]


def _check_window(commitment: Commitment) -> None:
    if commitment.earliest is None or commitment.latest is None:
        return
    first, last = minute_of_day(commitment.earliest), minute_of_day(commitment.latest)
    length = (last - first) % DAY_MINUTES
    if 0 < last < first and length >= LONGEST_WINDOW_OVER_MIDNIGHT:
        message = "The window ends before it starts. One that crosses midnight is under 12 hours."
        raise Invalid({"latest": message})
    if length < commitment.minutes:
        message = f"It takes {commitment.minutes} minutes, but the window has only {length}."
        raise Invalid({"latest": message})


def _check_dates(commitment: Commitment, today: date) -> None:
    start, end = commitment.start, commitment.end
    if start and end and end < start:
        raise Invalid({"end": f"The last day can't be before the first, {start}."})
    if not commitment.rrule:
        return
    first = first_due(commitment.rrule, start or today)
    if first is None:
        raise Invalid({"rrule": "This rule does not fall on any day in the next ten years."})
    for name, last in (("end", end), ("rrule", last_day(rule_parts(commitment.rrule)))):
        if start and last and last < first:
            raise Invalid({name: f"It would end before it is first due, on {first}."})
