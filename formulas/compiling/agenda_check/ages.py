"""Probes the weight that a row has at each age."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from formulas.compiling.agenda_check.probe_runner import Outcome, ProbeRunner, unverified
from formulas.compiling.agenda_check.sampling import sample, suspects
from formulas.compiling.outline.policy import Award, Row
from formulas.compiling.outline.words import show
from formulas.language import Finding

# How far to either side of a band's edge to probe: two days, as years have no fixed length.
_MARGIN = Fraction(2, 365)


def check_ages(runner: ProbeRunner, awards: list[Award]) -> Iterator[Finding]:
    bands = runner.policy.bands
    if bands and not runner.formula.needs_dates and runner.pairing.free_fields:
        message = f"The seed reads no dates, so the weights (line {bands[0].line}) went unverified."
        yield unverified("compute", message)
        return
    edges = [band.start for band in bands[1:]]
    ages = [edge + side * _MARGIN for edge in edges for side in (1, -1)]
    ages.append(max(edges, default=Fraction(0)) + 20)
    weighted = sample([award for award in awards if award.points])
    for firm, probes in (
        (True, ages),
        (False, [edge for edge in edges if (edge * 4).denominator == 1]),
    ):
        rows = [replace(runner.earning(a), age=age) for a in weighted for age in probes if age >= 0]
        for row in suspects(runner, rows):
            if found := runner.wrong(row):
                yield _wrong_weight(
                    runner, row, found, firm=firm and not (runner.policy.open_lines and not bands)
                )
                return
        runner.proven += rows if firm and bands else []


def _wrong_weight(runner: ProbeRunner, row: Row, found: Outcome, *, firm: bool) -> Finding:
    lines = [band.line for band in runner.policy.bands if row.age >= band.start]
    weight = show(runner.policy.weight(row.age))
    said = (
        f"(line {lines[-1]}) gives a row of this age the weight {weight}"
        if lines
        else "has no weights by age"
    )
    step = next(iter(runner.moved(found, runner.run([Row(row.facts)]))), runner.score_name)
    message = f"The agenda {said}. {runner.example(row, found)}"
    return Finding("error" if firm else "warning", "wrong_weight", runner.path(step), message)
