"""Weights by age."""

import re
from dataclasses import replace
from fractions import Fraction

from formulas.compiling.outline.amounts import DAY, age_of, range_of, weight_of
from formulas.compiling.outline.conditions import read_count
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import OutlineError, refusal, refuse_word
from formulas.compiling.outline.layout import Parsed
from formulas.compiling.outline.rows import read_rows
from formulas.compiling.outline.syntax import Part, parse
from formulas.compiling.policy import Aged, Band, CountTest, Match, NumberRange, negation


def read_bands(draft: Draft, lines: list[Parsed]) -> tuple[tuple[Band, ...], Match]:
    """The bands, and the scope that those which say "ignored" leave."""
    spans = [(_span(part, block.line), block.line, part) for block, part in lines]
    spans.sort(key=lambda each: (each[0] is None, (each[0] and each[0].low) or 0))
    bands: list[Band] = []
    scope: Match = ()
    before = NumberRange(high=Fraction(0), high_open=True)
    for span, line, part in spans:
        span = span or NumberRange(before.high)
        low = span.low or Fraction(0)
        if before.high is None or low < before.high - DAY:
            raise OutlineError(line, "This age overlaps another in the list.")
        if not bands and low:
            bands.append(Band(Fraction(0), True, Fraction(1), line))
            before = NumberRange(high=low, high_open=not span.low_open)
        elif before.high is not None and low > before.high + DAY:
            raise refusal(line, "age_gap")
        # An age that two bands name belongs to the newer one, unless that says "less than".
        start = before.high or Fraction(0)
        band = _band(draft, part, Band(start, before.high_open, _weight(part, line), line), bands)
        if not part["weight"].part("share"):
            ages = NumberRange(start, span.high, not band.includes_start, span.high_open)
            scope += negation((Aged(ages, line), *negation(band.spared)), line)
        bands.append(band)
        before = span
    if bands and before.high is not None and not draft.refusals:
        raise refusal(bands[-1].line, "oldest")
    return tuple(bands), scope


def _band(draft: Draft, part: Part, band: Band, newer: list[Band]) -> Band:
    """The band with what follows its weight."""
    if spared := part.part("spared"):
        return replace(band, spared=read_rows(draft, spared["rows"], band.line))
    if dropped := part.part("dropped"):
        return replace(band, dropped_if=_recent(draft, dropped["count_test"], [*newer, band]))
    if remark := part.part("meaning"):
        refuse_word("ruling", remark.text, band.line, "weight")
        draft.describe(band.line, remark.text)
    return band


def _span(band: Part, line: int) -> NumberRange | None:
    if age := band.part("age"):
        return age_of(age, line)
    return range_of(band["range"], line, is_age=True) if band.part("range") else None


def _weight(band: Part, line: int) -> Fraction:
    weights = {weight_of(part, line) for part in band.parts("weight")}
    # A bare 2, or +2, may be points.
    is_bare = re.fullmatch(r"\+.*|[2-9]|\d\d+", band["weight"].words)
    if is_bare or max(weights) - min(weights) > Fraction(1, 20):
        raise refusal(line, "weight", band.text)
    return weight_of(band.parts("weight")[-1], line)


def _recent(draft: Draft, test: Part, bands: list[Band]) -> CountTest:
    """In a list of ages, "recent" documents are those of the first."""
    text, line = re.sub(r"\brecent ", "", test.text, count=1), bands[-1].line
    if text == test.text or len(bands) < 2 or not (plain := parse("count_test", text)):
        return read_count(draft, test, line)
    count = read_count(draft, plain, line)
    draft.assume(line, f'"Recent" is read as the age on line {bands[0].line}.')
    recent = Aged(NumberRange(high=bands[1].start), line)
    return replace(count, match=(*count.match, recent), text=test.text)
