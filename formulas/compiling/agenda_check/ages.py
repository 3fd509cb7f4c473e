"""Probes the weight that a row has at each age."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import ceil

from formulas.compiling.agenda_check.probe_runner import (
    TOLERANCE,
    Outcome,
    ProbeRunner,
    departure,
    unverified,
)
from formulas.compiling.agenda_check.sampling import sample, suspects
from formulas.compiling.agenda_check.totals import MAX_ROWS
from formulas.compiling.policy import Aged, Award, Band, Is, Row, leaves
from formulas.compiling.policy.variations import MARGIN
from formulas.compiling.policy.words import show
from formulas.language import Finding


def check_ages(runner: ProbeRunner, awards: list[Award]) -> Iterator[Finding]:
    bands = runner.policy.bands
    if bands and not runner.formula.needs_dates and runner.pairing.free_fields:
        message = f"The seed reads no dates, so the weights (line {bands[0].line}) went unverified."
        yield unverified("compute", message)
        return
    if not bands and any(isinstance(leaf, Aged) for leaf in leaves(runner.policy.clauses())):
        # Age limits are probed with the rules that have them.
        awards = [a for a in awards if all(isinstance(c, Is) for c in a.only + runner.policy.scope)]
    edges = [band.start for band in bands[1:]]
    ages = [edge + side * MARGIN for edge in edges for side in (1, -1)]
    ages.append(max(edges, default=Fraction(0)) + 20)
    weighted = sample([award for award in awards if award.points])
    for firm, probes in (
        (True, ages),
        (False, [edge for edge in edges if (edge * 4).denominator == 1]),
    ):
        rows = [replace(runner.earning(a), age=age) for a in weighted for age in probes if age >= 0]
        for row in suspects(runner, rows):
            if found := runner.wrong(row):
                yield _wrong_weight(runner, row, found, firm=firm)
                return
        runner.proven += rows if firm and bands else []
    for band in bands if weighted else ():
        yield from _check_proviso(runner, band, weighted)


def _check_proviso(runner: ProbeRunner, band: Band, awards: list[Award]) -> Iterator[Finding]:
    test, path = band.dropped_if, runner.path(runner.score_name)
    if not (match := band.spared or (test.match if test else ())):
        return
    if not all(map(runner.can_tell, match)):
        message = f"No field matches the proviso on line {band.line}, so it went unverified."
        yield unverified("extract.fields", message)
        return
    enough = min(ceil(test.span.low or 0), MAX_ROWS) if test else 0
    for award, n in product(awards, sorted({enough, max(enough - 1, 0)})):
        old = runner.row(band.spared, dict(runner.earning(award).facts))
        rows = [replace(old, age=band.start + MARGIN), *[runner.row(match)] * n]
        found, score = runner.run(rows), runner.policy.score(rows)
        if found and found.score is not None and abs(found.score - score) > TOLERANCE:
            said = f"should score {show(score)}, not {show(found.score)}"
            message = f"By line {band.line}, {runner.describe(rows)} {said}."
            # What a spared row is worth can be read in more than one way.
            yield departure(
                "wrong_weight", path, message, unless=not test or runner.pairing.free_fields
            )
            return


def _wrong_weight(runner: ProbeRunner, row: Row, found: Outcome, *, firm: bool) -> Finding:
    lines = [band.line for band in runner.policy.bands if row.age >= band.start]
    weight = show(runner.policy.weight(row))
    said = (
        f"(line {lines[-1]}) gives a row of this age the weight {weight}"
        if lines
        else "has no weights by age"
    )
    step = next(iter(runner.moved(found, runner.run([Row(row.facts)]))), runner.score_name)
    message = f"The agenda {said}. {runner.example(row, found)}"
    return Finding("error" if firm else "warning", "wrong_weight", runner.path(step), message)
