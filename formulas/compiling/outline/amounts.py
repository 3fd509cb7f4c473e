"""What the grammar's numbers, ranges, ages and weights are worth."""

import re
from dataclasses import replace
from fractions import Fraction

from formulas.compiling.outline.errors import refusal
from formulas.compiling.outline.syntax import Part
from formulas.compiling.policy import NumberRange

DAY = Fraction(1, 365)
YEARS = {"day": DAY, "week": 7 * DAY, "month": Fraction(1, 12), "year": Fraction(1)}
_SHARES = {"full": 1, "half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}


def figure(part: Part) -> Fraction:
    """The number in this part. "A year" and "a point" are 1."""
    found = [part] if part.rule == "number" else part.within("number")
    return Fraction(found[0].words) if found else Fraction(part.words != "no points")


def sign_of(worth: Part) -> int:
    """-1 or 1 if the line itself says which way its points go, and otherwise 0."""
    amount = " ".join(each.words for each in worth.parts("amount"))
    if (
        worth.part("lessens")
        or amount.startswith("-")
        or any(v.part("subtracts") for v in worth.parts("verb"))
    ):
        return -1
    return int(amount.startswith("+") or bool(worth.part("verb")))


def range_of(part: Part, line: int, *, is_age: bool = False) -> NumberRange:
    periods = [YEARS[period.words.rstrip("s")] for period in part.within("period")]
    if bool(periods) != is_age:
        raise refusal(line, "age", part.text)

    def value(amount: Part) -> Fraction:
        own = [YEARS[period.words.rstrip("s")] for period in amount.within("period")]
        return figure(amount) * (own or periods or [Fraction(1)])[-1]

    if between := part.part("between"):
        low, high = map(value, between.parts("amount"))
        span = NumberRange(low, high)
        if " or " in between.words and high != low + 1:
            raise refusal(line, "condition", part.text)
    else:
        span = NumberRange()
        for [bound] in (each.parts() for each in part.parts("bound")):
            end = value(bound["amount"])
            span &= {
                "at_least": NumberRange(low=end),
                "at_most": NumberRange(high=end),
                "above": NumberRange(low=end, low_open=True),
                "below": NumberRange(high=end, high_open=True),
                "exactly": NumberRange(end, end),
            }[bound.rule]
    return _whole_days(span) if periods and max(periods) <= 7 * DAY else span


def _whole_days(span: NumberRange) -> NumberRange:
    """An age is in calendar years, so only "over n days" is also exact in a leap year."""
    if span.low and not span.low_open:
        span = replace(span, low=span.low - DAY, low_open=True)
    if span.high and span.high_open:
        span = replace(span, high=span.high - DAY, high_open=False)
    return span


def age_of(age: Part, line: int) -> NumberRange:
    if inner := age.part("age"):
        return age_of(inner, line)
    if span := age.part("range"):
        return range_of(span, line, is_age=True)
    length = age["length"]
    return NumberRange(high=figure(length) * YEARS[length["period"].words.rstrip("s")])


def weight_of(weight: Part, line: int) -> Fraction:
    if not (share := weight.part("share")):
        return Fraction(0)
    numbers = [figure(number) for number in share.parts("number")]
    if 0 in numbers[1:] or ("divide" in weight.words and 0 in numbers):
        raise refusal(line, "weight", weight.text)
    if numbers:
        value = numbers[0] / (100 if "%" in share.words else numbers[1] if numbers[1:] else 1)
    elif share.words == "double":
        value = Fraction(2)
    else:
        *count, name = re.split("[ -]", share.words)
        many = int(count[0]) if count and count[0].isdigit() else 1
        value = Fraction(many, _SHARES[name.removesuffix("s")])
    if "point" in weight.words and numbers and not re.search(r"[x%/] |by ", weight.words):
        raise refusal(line, "weight", weight.text)
    if "reduced" in weight.words:
        value = 1 - value
    if value < 0:
        raise refusal(line, "weight", weight.text)
    return 1 / value if "divide" in weight.words else value
