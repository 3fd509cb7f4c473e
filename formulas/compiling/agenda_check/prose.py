"""What can be checked without an outline: the verdict labels, and the numbers on both sides."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction

from formulas.compiling.outline.amounts import YEARS
from formulas.compiling.outline.reader import declared_labels
from formulas.compiling.outline.typography import plain
from formulas.compiling.policy.words import NUMBER, number, show, stems, with_digits
from formulas.language import Finding, Formula, fold

_IMPLIED = {"half": "1/2", "quarter": "1/4", "double": "2", "twice": "2"}
_FIGURE = rf"((?:to|and) |(?<=\d)-)?(?<![\w.])({NUMBER}) ?(%|day|week|month)?"
_MOST_LISTED = 12


def step_path(formula: Formula, name: str) -> str:
    return f"compute[{[step.name for step in formula.seed.compute].index(name)}]"


def check_labels(formula: Formula, labels: list[str]) -> Iterator[Finding]:
    path = step_path(formula, formula.verdict_name)
    given = [str(verdict) for verdict in formula.verdicts]
    wanted = ", ".join(map(repr, labels))
    known, present = set(map(fold, labels)), set(map(fold, given))
    for label in given:
        if fold(label) not in known:
            message = f"The seed gives the verdict {label!r}, but the agenda's are {wanted}."
            yield Finding("error", "unknown_verdict", path, message)
    for label in labels:
        if fold(label) not in present and (given or not _gives_text(formula)):
            message = f"The seed never gives the agenda's verdict {label!r}."
            yield Finding("error", "missing_verdict", path, message)


def _gives_text(formula: Formula) -> bool:
    return fold(formula.verdict_name) == "verdict"


def check_prose(formula: Formula, agenda: str, line: int) -> Iterator[Finding]:
    text = " ".join(plain(agenda).replace("*", "").split())
    declared = declared_labels(agenda)
    if {fold(str(verdict)) for verdict in formula.verdicts} & set(map(fold, declared)):
        yield from check_labels(formula, declared)
    else:
        yield from _labels_in_text(formula, text)
    yield from _check_numbers(formula, re.sub(r"(?m)^#+ [\d.]+", "", plain(agenda)))
    yield Finding(
        "warning",
        "unverified",
        "agenda",
        f"The agenda can't be read as an outline (line {line}), so the seed was not tried on "
        "cases against it: only its labels and numbers were compared.",
    )


def _labels_in_text(formula: Formula, text: str) -> Iterator[Finding]:
    words = f" {' '.join(stems(text))} "
    for verdict in formula.verdicts:
        if isinstance(verdict, str) and f" {' '.join(stems(verdict))} " not in words:
            message = f"The seed gives the verdict {verdict!r}, which the agenda never mentions."
            yield Finding(
                "warning", "unknown_verdict", step_path(formula, formula.verdict_name), message
            )


def _check_numbers(formula: Formula, text: str) -> Iterator[Finding]:
    """0 and 1 are left out: every seed uses them, and so does every sentence."""
    text = text.casefold()
    for verdict in formula.verdicts:
        if isinstance(verdict, str) and re.search(r"\d", verdict) and not verdict.isdecimal():
            text = text.replace(fold(verdict), " ")  # The 3 of "3 stars" is no threshold.
    text = re.sub(r"\b(?:a|last|past) (?=week|month)", "1 ", text.replace("fortnight", "2 weeks"))
    text = with_digits(text)
    seeded = {abs(Fraction(value)) for value in formula.numbers}
    implied = {Fraction(value) for word, value in _IMPLIED.items() if word in text}
    spellings: dict[Fraction, set[Fraction]] = {}
    for lead, figure, unit in re.findall(_FIGURE, text):
        n = number(figure)
        ways = {n, n + 1} if lead else {n}  # "4 to 7" may be "under 8".
        if unit in YEARS:
            days = n * YEARS[unit] * 365
            ways |= {n * YEARS[unit], days, days - 1, (days - 1) / 365, n * 30}
            implied |= {Fraction(365), Fraction(12)}
        spellings.setdefault(n, set()).update(ways | {n / 100} if unit == "%" else ways)
    stated = implied.union(*spellings.values())
    if unused := [n for n, forms in spellings.items() if n not in (0, 1) and not forms & seeded]:
        message = f"The agenda has numbers that the seed doesn't use: {_listed(unused)}."
        yield Finding("warning", "number_not_in_seed", "compute", message)
    if invented := seeded - stated - {0, 1}:
        message = f"The seed uses numbers that the agenda doesn't have: {_listed(invented)}."
        yield Finding("warning", "number_not_in_agenda", "compute", message)


def _listed(numbers: Iterable[Fraction]) -> str:
    ordered = sorted(numbers)
    more = ", and more" if len(ordered) > _MOST_LISTED else ""
    return ", ".join(map(show, ordered[:_MOST_LISTED])) + more
