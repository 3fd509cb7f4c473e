"""The language's values: exact numbers, text that ignores case, flags and dates."""

import calendar
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any

from formulas.language.findings import Fault, shown
from formulas.language.limits import MAX_DENOMINATOR_BITS, MAX_DIGITS, MAX_MAGNITUDE

Number = int | Fraction

REVIEW_DATE = "REVIEW_DATE"
AGE_YEARS = "AGE_YEARS"
CONTEXT = "context."

_FLAGS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)


def fold(text: str) -> str:
    """The form in which names and values are compared."""
    return text.strip().casefold()


def bounded(number: Number) -> Number:
    too_fine = number.denominator.bit_length() > MAX_DENOMINATOR_BITS
    if too_fine or abs(number.numerator) > MAX_MAGNITUDE * number.denominator:
        raise Fault(
            "too_large",
            f"The number is above 10^{MAX_DIGITS} in size, or too fine to compute with.",
        )
    return number.numerator if number.denominator == 1 else number


def to_number(value: object) -> Number:
    """The number as it was written: 0.1 is one tenth, not the float nearest to it."""
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        return bounded(value)
    try:
        written = Decimal(str(value).replace("\N{MINUS SIGN}", "-"))
    except InvalidOperation:
        written = Decimal("NaN")
    if not written.is_finite():
        raise Fault("type_error", f"{shown(value)} is not a number.")
    if abs(written.adjusted()) > MAX_DIGITS or len(written.as_tuple().digits) > MAX_DIGITS:
        raise Fault("too_large", f"A number may have {MAX_DIGITS} digits at most.")
    return bounded(Fraction(written))


def to_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float | Fraction):
        return str(plain(to_number(value)))
    if isinstance(value, date):
        return value.isoformat()
    raise Fault("type_error", f"{shown(value)} is not text.")


def to_flag(value: object) -> bool:
    flag = _FLAGS.get(fold(to_text(value))) if isinstance(value, str | int | float) else None
    if flag is None:
        raise Fault("type_error", f"{shown(value)} is neither true nor false.")
    return flag


def to_date(value: object) -> date:
    try:
        day = datetime.fromisoformat(value.strip()) if isinstance(value, str) else value
    except ValueError:
        day = None
    if not isinstance(day, date) or not 1 < day.year < 9999:
        raise Fault("type_error", f"{shown(value)} is not a date such as 2026-03-31.")
    return day.date() if isinstance(day, datetime) else day


def age_in_years(day: date, as_of: date) -> Number:
    """Calendar years, so that a document is exactly 2 on its second anniversary."""

    def anniversary(year: int) -> date:
        last = calendar.monthrange(year, as_of.month)[1]
        return date(year, as_of.month, min(as_of.day, last))

    year = day.year if anniversary(day.year) >= day else day.year + 1
    end, start = anniversary(year), anniversary(year - 1)
    return as_of.year - year + Fraction((end - day).days, (end - start).days)


def plain(value: Any) -> Any:
    """The value as JSON holds it."""
    if isinstance(value, Fraction):
        return value.numerator if value.denominator == 1 else float(value)
    return value.isoformat() if isinstance(value, date) else value
