"""Recency bands become weights by age."""

import re
from dataclasses import dataclass
from fractions import Fraction

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.draft import PolicyDraft
from formulas.compiling.outline.errors import NotAnOutline, OutlineError
from formulas.compiling.outline.number_ranges import NumberRange, take_range
from formulas.compiling.outline.policy import Band
from formulas.compiling.outline.words import NUMBER, number, show, split_aside, with_digits

YEARS = {
    "day": Fraction(1, 365),
    "week": Fraction(7, 365),
    "month": Fraction(1, 12),
    "quarter": Fraction(1, 4),
    "year": Fraction(1),
}
UNIT = rf"({'|'.join(YEARS)})s?\b"
_PARTS = {"third": 3, "quarter": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_PART = re.compile(rf"\b(?:(\d) )?({'|'.join(_PARTS)})s?\b")
_SHARES = {
    r"half|halved?": Fraction(1, 2),
    r"doubled?|twice": Fraction(2),
    r"tripled?": Fraction(3),
    r"full|unchanged": Fraction(1),
    r"ignored?|discard(?:ed)?|excluded?|nothing|no (?:points|weight)|not count(?:ed)?": Fraction(0),
}
_FIGURE = re.compile(
    rf"(?<![\d.])(?:(\d{{1,3}})/([1-9]\d?)|({NUMBER}) ?(%|percent)?)(?![\d.]*\d| ?(?:points|pts))"
)
_CUT = re.compile(r"\b(?:reduc|lower|cut|discount)[a-z ]* by |% (?:less|off|reduc)")
_PROVISO = re.compile(r",? \(?(?=(?:or|unless|except|but|if|provided)\b)|; | - |\. ")
_ANY_OLDER = re.compile(r"(?:(?:anything|any|all|everything) )?(?:older|earlier|else|otherwise)\b")


@dataclass(frozen=True)
class _BandItem:
    ages: NumberRange | None
    weight: Fraction
    step: Fraction
    line: int


def read_bands(draft: PolicyDraft) -> tuple[Band, ...]:
    entries: list[_BandItem] = []
    for lead, items in draft.lists():
        announced = re.search(
            r"recen|weigh|decay|\bage\b|\bold", f"{lead.headings} {lead.text}", re.I
        )
        for item in items:
            if entry := _entry(draft, item, announced=bool(announced), follows=bool(entries)):
                entries.append(entry)
                draft.used.add(item)
                draft.take_lead(lead)
    return _bands(draft, entries) if entries else ()


def _entry(draft: PolicyDraft, item: Block, *, announced: bool, follows: bool) -> _BandItem | None:
    parts = re.split(
        r": | -> | = | - (?!\d+ ?[a-z])|(?<=[a-z]) (?=counts?\b)", item.text, maxsplit=1
    )
    if len(parts) < 2 or (item.bold and not announced):
        return None
    age = with_digits(parts[0].lower())
    ages, step = _ages(age)
    if ages is None and not (announced and follows and _ANY_OLDER.match(age)):
        return None
    worth, *proviso = _PROVISO.split(parts[1], maxsplit=1)
    weight = _weight(worth.lower(), announced=announced)
    if weight is None and announced and follows:
        raise NotAnOutline(item.line, "This band's weight can't be read: write it like \"x0.5\".")
    if weight is None:
        return None
    if proviso:
        draft.leave_out(item.line, proviso[0], matters=False)
    return _BandItem(ages, weight, step, item.line)


def _ages(text: str) -> tuple[NumberRange | None, Fraction]:
    """The ages in years, and the smallest unit that the text counts them in."""
    outside, aside = split_aside(text)
    text = outside if re.search(UNIT, outside) else aside
    text = re.sub(rf"\b(?:(last|past) |an? )(?={UNIT})", r"\1 1 ", text)
    text = re.sub(r"(?:(?:with)?in |from )?(?:the )?(?:last|past) ", "within ", text)
    units = [YEARS[unit] for unit in re.findall(UNIT, text)]
    words = re.sub(rf"-?{UNIT}|\b(?:old|ago)\b", "", text).split()
    for skipped in range(min(4, len(words)) if units else 0):
        if found := take_range(" ".join(words[skipped:])):
            span = found[0]
            low = None if span.low is None else span.low * units[0]
            high = None if span.high is None else span.high * units[-1]
            return NumberRange(low, high, span.low_open, span.high_open), min(units)
    return None, Fraction(0)


def _weight(text: str, *, announced: bool) -> Fraction | None:
    share = _share(text, announced=announced)
    if share and share > 1 and re.search(r"divided? by", text):
        return 1 / share
    is_cut = _CUT.search(text) and not re.search(r"multipl|x ?\d|\dx", text)
    return max(Fraction(0), 1 - share) if share is not None and is_cut else share


def _share(text: str, *, announced: bool) -> Fraction | None:
    """A figure wins over words, as "half (multiply by 0.5)" says the same thing twice."""
    figure = _FIGURE.search(_PART.sub("", text))
    if figure:
        if not announced and not re.search(r"x ?\d|\dx|multipl|weight|%", text):
            return None
        if figure[1]:
            return Fraction(int(figure[1]), int(figure[2]))
        return number(figure[3]) / (100 if figure[4] else 1)
    if part := _PART.search(with_digits(text.replace("-", " "))):
        return Fraction(int(part[1] or 1), _PARTS[part[2]])
    shares = (share for words, share in _SHARES.items() if re.search(rf"\b(?:{words})\b", text))
    return next(shares, Fraction(0) if re.match(r"0 (points|pts)", text) else None)


def _bands(draft: PolicyDraft, entries: list[_BandItem]) -> tuple[Band, ...]:
    entries.sort(key=lambda entry: (entry.ages is None, (entry.ages and entry.ages.low) or 0))
    bands: list[Band] = []
    edge: Fraction | None = Fraction(0)
    edge_is_free = True
    for entry in entries:
        ages = entry.ages or NumberRange()
        overlaps = edge is None or (ages.low is not None and ages.low < edge)
        if edge is None or overlaps or ages.is_empty or (ages.high or edge + 1) <= edge:
            raise OutlineError(entry.line, "This recency band overlaps another, or is empty.")
        if ages.low is not None and ages.low > edge + (entry.step if bands else 0):
            if bands:
                raise OutlineError(entry.line, "Some ages fall between this band and the last.")
            bands.append(Band(edge, True, Fraction(1), entry.line))
            draft.assume(entry.line, "Newer documents than this count in full.")
            edge, edge_is_free = ages.low, not ages.low_open
        if bands and ages.low == edge and not ages.low_open and not edge_is_free:
            note = "A document exactly at the start of this band belongs to the newer band."
            draft.assume(entry.line, note)
        bands.append(Band(edge, edge_is_free, entry.weight, entry.line))
        edge, edge_is_free = ages.high, ages.high_open
    if edge is not None:
        bands.append(Band(edge, edge_is_free, Fraction(0), entries[-1].line))
        draft.assume(bands[-1].line, f"Documents over {show(round(edge, 2))} years old score 0.")
    draft.assume(
        entries[0].line,
        f"Weights apply to modifiers too. An undated row has weight {show(bands[0].weight)}.",
    )
    return tuple(bands)
