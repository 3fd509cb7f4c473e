"""Lengths of time in a column: 7:05, 7h 5min, or a number in a unit that may be unstated."""

import re
from collections.abc import Sequence

from holistic.tables.numbers import NumberColumn, plain_number
from routines.sleep.layouts import HOURS, MILLISECONDS, MINUTES, SECONDS, Unit

_CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?(?: ?h(?:rs?)?)?")
_WORDS = re.compile(
    r"(?:(\d\d?(?:[.,]\d+)?) ?(?:h|hrs?|hours?|std\.?))?,? ?"
    r"(?:(\d{1,4}) ?(?:m|mins?|minutes?)?\.?)?",
    re.IGNORECASE,
)


def read_lengths(cells: Sequence[tuple[str, int]], unit: Unit) -> dict[str, float]:
    """Minutes by text, for the cells that can be read. Each comes with its minutes in bed."""
    column = NumberColumn()
    for text, _ in cells:
        column.see(text)
    numbers, spelled = {}, {}
    for text, _ in cells:
        # Nobody counts minutes or seconds to three decimals, unless the column shows it.
        grouped = "," if "." in text else "."
        likelier = grouped if unit and unit < HOURS else "."
        if number := plain_number(text, column.mark or likelier):
            numbers[text] = float(number)
        elif (minutes := _spelled(text)) is not None:
            spelled[text] = minutes
    unit = unit or (MINUTES if len(spelled) > len(numbers) else _unit_of(cells, numbers))
    return spelled | {text: number * unit for text, number in numbers.items()}


def _spelled(text: str) -> float | None:
    if found := _CLOCK.fullmatch(text):
        return int(found[1]) * HOURS + int(found[2]) + int(found[3] or 0) * SECONDS
    if (found := _WORDS.fullmatch(" ".join(text.split()))) and (found[1] or found[2]):
        return float((found[1] or "0").replace(",", ".")) * HOURS + int(found[2] or 0)
    return None


def _unit_of(cells: Sequence[tuple[str, int]], numbers: dict[str, float]) -> float:
    """The units lie so far apart that only one makes a likely share of the time in bed."""
    pairs = [(numbers[text], in_bed) for text, in_bed in cells if text in numbers]
    # A spreadsheet keeps a length as a fraction of a day.
    units = (MINUTES, HOURS, SECONDS, MILLISECONDS, 24 * HOURS)
    return max(units, key=lambda u: sum(bed / 4 <= n * u <= bed * 1.1 for n, bed in pairs))
