"""Weights by age."""

import re
from dataclasses import replace
from fractions import Fraction

from formulas.compiling.outline.amounts import DAY, age_of, range_of, weight_of
from formulas.compiling.outline.conditions import read_count
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import NotAnOutline, OutlineError
from formulas.compiling.outline.layout import Parsed
from formulas.compiling.outline.number_ranges import NumberRange
from formulas.compiling.outline.policy import Aged, Band, CountTest, Match, Not
from formulas.compiling.outline.rows import read_rows
from formulas.compiling.outline.syntax import Part, find, parse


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
        elif low > before.high + DAY:
            cause = (
                "Some ages before this one have no weight. Start it where the last ends, as in "
                '"3 to 6 months", "6 to 12 months".'
            )
            raise NotAnOutline(line, cause)
        # An age that two bands name belongs to the newer one, unless that says "less than".
        start = before.high or Fraction(0)
        band = Band(start, before.high_open, _weight(part, line), line)
        if spared := part.part("spared"):
            band = replace(band, spared=read_rows(draft, spared["rows"], line))
        if dropped := part.part("dropped"):
            band = replace(
                band, dropped_if=_recent(draft, dropped["count_test"], bands, start, line)
            )
        if (remark := part.part("meaning")) and find("ruling", remark.text):
            raise NotAnOutline(
                line,
                f'"{remark.text}" can\'t be read. After a weight, write "unless …" or nothing.',
            )
        if remark:
            draft.describe(line, remark.text)
        if not part["weight"].part("share"):
            ages = NumberRange(start, span.high, not band.includes_start, span.high_open)
            scope += (
                Not((Aged(ages, line), *((Not(band.spared, line),) if band.spared else ())), line),
            )
        bands.append(band)
        before = span
    if bands and before.high is not None and not draft.refusals:
        cause = (
            'Older documents have no weight. Add a line such as "- Older: ignored" or "- Older: '
            '25%".'
        )
        raise NotAnOutline(bands[-1].line, cause)
    return tuple(bands), scope


def _span(band: Part, line: int) -> NumberRange | None:
    if age := band.part("age"):
        return age_of(age, line)
    return range_of(band["range"], line, is_age=True) if band.part("range") else None


def _weight(band: Part, line: int) -> Fraction:
    weights = {weight_of(part, line) for part in band.parts("weight")}
    if max(weights) - min(weights) > Fraction(1, 20):
        raise NotAnOutline(line, "This line gives two different weights. Keep one.")
    return weight_of(band.parts("weight")[-1], line)


def _recent(draft: Draft, test: Part, newer: list[Band], start: Fraction, line: int) -> CountTest:
    """In a list of ages, "recent" documents are those of the first."""
    text = re.sub(r"\brecent ", "", test.text, count=1)
    if text == test.text or not newer or not (plain := parse("count_test", text)):
        return read_count(draft, test, line)
    count = read_count(draft, plain, line)
    draft.assume(line, f'"Recent" is read as the age on line {newer[0].line}.')
    recent = Aged(NumberRange(high=newer[1].start if newer[1:] else start), line)
    return replace(count, match=(*count.match, recent), text=test.text)
