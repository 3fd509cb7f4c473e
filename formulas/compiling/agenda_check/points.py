"""Probes the points of one row at a time, at each age and on each side of every filter."""

from dataclasses import replace
from fractions import Fraction
from math import ceil

from formulas.compiling.agenda_check.probe_runner import Claim, ProbeRunner
from formulas.compiling.agenda_check.rows import exclusion, meeting, neighbours, spread
from formulas.compiling.agenda_check.totals import MAX_ROWS
from formulas.compiling.policy import Aged, Award, Match, Row, leaves, matches, terms_of
from formulas.compiling.policy.variations import MARGIN
from formulas.compiling.policy.words import show
from formulas.language import fold


def check_points(runner: ProbeRunner) -> list[Row]:
    """Returns rows whose points the seed has been seen to get right."""
    policy, pairing = runner.policy, runner.pairing
    right: dict[Award, Row] = {}
    for award in sorted(policy.awards, key=lambda award: award.is_modifier):
        row = _earning(runner, award, [a for a in right if not a.is_modifier])
        if not pairing.knows(award.fact):
            _report_unpaired(runner, award, next(iter(right.values()), row))
        elif runner.scores_right([row], _claim(runner, award)):
            right[award] = row
    if runner.baseline.score is None:
        runner.unverified("The seed has no SCORE, and only its verdicts could be tried", "output")
        return list(right.values())
    if runner.baseline.score != (start := policy.score([])):
        said = f"With no rows the score is {show(runner.baseline.score)}, not {show(start)}."
        claim = Claim("start", said, is_soft=bool(runner.formula.attributes))
        runner.report(claim, runner.path(runner.score_name))
    proven = list(right.values())
    for award in spread([a for a in right if a.points], 24):
        proven += _check_around(runner, right[award], award.only, _claim(runner, award))
        alone = meeting(pairing, award.only, dict([award.fact]))
        # A seed may fairly ask for a scored value beside a mention.
        runner.scores_right([alone], replace(_claim(runner, award), is_soft=True))
    scored = {award.fact for award in policy.awards}
    for term, award in {award.fact[0]: award for award in right}.items():
        for value in spread([v for v in policy.terms[term].values if (term, v) not in scored]):
            claim = replace(_claim(runner, award), said=f'The agenda gives "{value}" no points.')
            runner.scores_right([Row({**right[award].facts, term: value})], claim)
    _check_together(runner, right)
    if len(right) == len(policy.awards):
        _check_invented(runner, next((right[a] for a in right if a.points), proven[0]))
    return proven


def _claim(runner: ProbeRunner, award: Award) -> Claim:
    said = f'The agenda (line {award.line}) gives "{award.label}" {show(award.points)} points.'
    return Claim(award, said, fields=runner.pairing.options[award.fact][0].keys())


def _earning(runner: ProbeRunner, award: Award, bases: list[Award]) -> Row:
    """A flag is tried beside a scored value, where every reading gives it its points."""
    beside = (
        meeting(runner.pairing, award.only + base.only, dict([base.fact, award.fact]))
        for base in (bases if award.is_modifier else ())
    )
    fitting = (row for row in beside if award in runner.policy.awards_for(row))
    return next(fitting, None) or meeting(runner.pairing, award.only, dict([award.fact]))


def _report_unpaired(runner: ProbeRunner, award: Award, row: Row) -> None:
    said = f'No field matches "{award.label}" ({show(award.points)} points, line {award.line})'
    plain = runner.run([row])
    tries = (runner.run([row], extra=setting) for setting in runner.pairing.spare_settings)
    if (
        not award.points
        or runner.pairing.free_fields
        or runner.formula.attributes
        or runner.baseline.score is None
        or any(not (plain and t) or runner.added(t) not in (0, runner.added(plain)) for t in tries)
    ):
        runner.unverified(said)
    else:
        said += ", and nothing else in the seed could add them."
        runner.report(Claim(award, said, "missing_points"), "extract.fields")


def _check_around(runner: ProbeRunner, row: Row, match: Match, claim: Claim) -> list[Row]:
    policy = runner.policy
    scales = {award.fact[0] for award in policy.awards if not award.is_modifier}
    for clause, near in neighbours(runner.pairing, row, match):
        kinds = {award.is_modifier for award in policy.awards if award.fact in near.facts.items()}
        # A value's own wrong points are reported only once.
        if any(award in runner.findings for award in policy.awards_for(near)):
            continue
        if kinds == {True} and scales & terms_of((clause,)):
            said = "Modifiers add points to a row that has no scored value, which may not be meant."
            own = Claim("base", said, "modifier_without_base", is_soft=True)
        elif clause.holds(near):
            own = replace(claim, said=f"{claim.said} Line {clause.line} lets this row count.")
        else:
            own = replace(exclusion(policy, clause), is_soft=runner.is_blind_to(clause))
            _check_uncounted(runner, near, own)
        runner.scores_right([near], replace(own, fields=claim.fields))
    return _check_ages(runner, row, match, claim)


def _check_uncounted(runner: ProbeRunner, row: Row, claim: Claim) -> None:
    """A row that no rule of the agenda wants is no incident."""
    policy = runner.policy
    wants = [*(a.only for a in policy.awards), *(test.match for test in policy.counts())]
    if not any(matches(match + policy.scope, row) for match in wants) and (
        found := runner.run([row])
    ):
        for name, count in found.values.items():
            if fold(name) == "n_incidents" and count and not runner.added(found):
                runner.report(claim, runner.path(name), f"{name} counts {runner.describe([row])}.")


def _check_ages(runner: ProbeRunner, row: Row, match: Match, claim: Claim) -> list[Row]:
    bands = runner.policy.bands
    if bands and not runner.formula.needs_dates and runner.pairing.free_fields:
        runner.unverified(f"The seed reads no dates for the weight on line {bands[0].line}")
        return []
    if not bands and any(isinstance(leaf, Aged) for leaf in leaves(match + runner.policy.scope)):
        return []
    edges = [band.start for band in bands[1:]]
    firm = [edge + side * MARGIN for edge in edges for side in (1, -1) if edge > MARGIN]
    firm.append(max(edges, default=Fraction(0)) + 20)
    proven = []
    for age in firm + [edge for edge in edges if (edge * 4).denominator == 1]:
        aged, band = replace(row, age=age), runner.policy.band(age)
        said = (
            f"(line {band.line}) weighs this age by {show(band.weight)}" if band else "has no ages"
        )
        weight = Claim("age", f"The agenda {said}.", "wrong_weight", age not in firm, claim.fields)
        proven += [aged] * (runner.scores_right([aged], weight) and age in firm and bool(bands))
    for band in bands:
        test, old = band.dropped_if, replace(row, age=band.start + MARGIN)
        proviso = Claim(band, f"Line {band.line} has a proviso.", "wrong_weight")
        if not all(map(runner.pairing.can_tell, test.match if test else band.spared)):
            runner.unverified(f"No field matches the proviso on line {band.line}")
        elif band.spared:
            spared = replace(meeting(runner.pairing, band.spared, row.facts), age=old.age)
            # What a spared row is worth can be read in more than one way.
            runner.scores_right([spared], replace(proviso, is_soft=True))
        elif test and "age" not in runner.findings:
            enough = min(ceil(test.span.low or 0), MAX_ROWS)
            new = meeting(runner.pairing, test.match)
            proviso = replace(proviso, is_soft=bool(runner.pairing.free_fields))
            for count in (enough, enough - 1):
                runner.scores_right([old, *[new] * count], proviso)
    return proven


def _check_together(runner: ProbeRunner, right: dict[Award, Row]) -> None:
    """Modifiers add up, on every base value. Those of opposite sign may well exclude each other."""
    for sign in (1, -1):
        apart = {
            tuple(runner.pairing.options[award.fact][0]): award
            for award in right
            if award.is_modifier and award.points * sign > 0
        }
        needed = dict(fact for award in apart.values() for fact in right[award].facts.items())
        only = tuple(clause for award in apart.values() for clause in award.only)
        claim = Claim("together", "Every modifier that applies adds its points.")
        bases = spread([row for award, row in right.items() if not award.is_modifier])
        rows = [Row(needed | dict(base.facts)) for base in bases or [Row({})]] if apart else []
        is_new = not any(f.severity == "error" for f in runner.findings.values())
        if is_new and rows and all(runner.scores_right([row], claim) for row in rows):
            # One row tries the filters and ages of every modifier, also of those not sampled.
            fields = [name for names in apart for name in names]
            _check_around(runner, rows[0], only, replace(claim, fields=fields))


def _check_invented(runner: ProbeRunner, row: Row) -> None:
    """Values that match nothing in the agenda may be synonyms, but may be the writer's own idea."""
    taken = {*(runner.pairing.settings(row) or ()), *runner.background}
    for setting in spread([s for s in runner.pairing.spare_settings if taken.isdisjoint(s)], 40):
        if (found := runner.run([row], extra=setting)) and runner.misscores([row], found):
            [(name, value)] = setting.items()
            said = f"Nothing in the agenda matches {name} = {value!r}, so it went unverified."
            example = f"With it, {runner.describe([row])} scores {show(runner.added(found))} "
            example += f"instead of {show(runner.worth([row]))}."
            runner.report(Claim((name, value), said, "unverified", True), "extract.fields", example)
