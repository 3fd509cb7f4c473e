"""Compares the seed's verdicts with the agenda's, on each probe."""

from collections.abc import Iterator

from formulas.compiling.agenda_check import exclusions
from formulas.compiling.agenda_check.probe_runner import (
    TOLERANCE,
    Outcome,
    ProbeRunner,
    unverified,
)
from formulas.compiling.agenda_check.probes import Probe, Probes
from formulas.compiling.agenda_check.sampling import combinable_groups, overlay
from formulas.compiling.agenda_check.totals import MAX_ROWS
from formulas.compiling.policy import CountTest, Is, Test
from formulas.compiling.policy.words import show
from formulas.language import Finding, fold


def check_rules(runner: ProbeRunner) -> Iterator[Finding]:
    """At most one finding for each condition, and one more for rows that it should leave out."""
    policy = runner.policy
    unsure: set[str] = set()
    for verdict in policy.verdicts:
        for test in verdict.tests:
            if not _can_probe(runner, test):
                unsure.add(fold(verdict.label))
                said = f'"{test.text}" (line {test.line} of the agenda)'
                yield unverified(
                    runner.path(None), f"No field matches {said}, so it went unverified."
                )
            elif _is_out_of_reach(runner, test):
                message = f'"{test.text}" takes over {MAX_ROWS:,} rows, so it went unverified.'
                yield unverified(runner.path(None), message)
    findings: dict[object, Finding] = {}
    for probe in [Probe([], next(policy.tests())), *_undismissed(runner, list(Probes(runner)))]:
        found = runner.run(probe.rows, probe.option)
        if found and (finding := _compare(runner, probe, found, unsure)):
            about: object = probe.misses if finding.code == exclusions.CODE else probe.test
            about = finding.code if finding.code == "wrong_points" else about
            if about not in findings or finding.severity < findings[about].severity:
                findings[about] = finding
    yield from findings.values()


def _undismissed(runner: ProbeRunner, probes: list[Probe]) -> list[Probe]:
    """Probes that should meet no condition are dismissed together if, overlaid, they meet none."""
    policy = runner.policy
    if policy.awards or any(0 in test.span for test in policy.tests()):
        return probes
    quiet = [p for p in probes if not p.option and (p.misses or len(p.rows) not in p.test.span)]
    dismissed = set()
    for places in combinable_groups(runner, [probe.rows for probe in quiet], runner.gates):
        rows = overlay([quiet[place].rows for place in places])
        if len(places) > 1 and policy.judge(rows)[1] is policy.default:
            found = runner.run(rows)
            if found and fold(found.verdict) == fold(policy.default.label):
                dismissed |= {id(quiet[place]) for place in places}
    return [probe for probe in probes if id(probe) not in dismissed]


def _is_out_of_reach(runner: ProbeRunner, test: Test) -> bool:
    policy = runner.policy
    if isinstance(test, CountTest):
        return max(test.span.ends) >= MAX_ROWS
    largest = max(abs(award.points) for award in policy.awards)
    return any(abs(end - policy.start) >= largest * MAX_ROWS for end in test.span.ends)


def _can_probe(runner: ProbeRunner, test: Test) -> bool:
    if isinstance(test, CountTest):
        known = all(runner.can_tell(part) for part in test.match if not isinstance(part, Is))
        return known and runner.settings(runner.row(test.match)) is not None
    return bool(runner.proven) or any(runner.knows(award.fact) for award in runner.policy.awards)


def _compare(runner: ProbeRunner, probe: Probe, found: Outcome, unsure: set[str]) -> Finding | None:
    policy = runner.policy
    score, verdict = policy.judge(probe.rows)
    example = f"Example: {runner.describe(probe.rows, probe.option)}"
    if policy.awards and found.score is not None and abs(found.score - score) > TOLERANCE:
        return _wrong_total(
            runner, probe, f"{example} should score {show(score)}, not {show(found.score)}."
        )
    if fold(found.verdict) == fold(verdict.label) or _has_foreign_label(runner, found):
        return None
    example += f" (score {show(score)})" * bool(policy.awards)
    example += f" should give {verdict.label!r}, but the seed gives {found.verdict!r}."
    said = f'The agenda (line {probe.test.line}) says "{probe.test.text}".'
    code = "wrong_verdict"
    if probe.misses in policy.scope and probe.misses and not probe.misses.holds(probe.rows[0]):
        code = exclusions.CODE
        said = f"{exclusions.rule_of(policy, probe.misses)}, but the seed does not filter on that."
    doubt = _doubt(runner, probe, found, unsure)
    return Finding(
        "warning" if doubt else "error", code, runner.path(None), f"{said} {example}{doubt}"
    )


def _has_foreign_label(runner: ProbeRunner, found: Outcome) -> bool:
    """A label that the agenda lacks is reported once, by the check of the labels."""
    listed = found.verdict in map(str, runner.formula.verdicts)
    return listed and fold(found.verdict) not in map(fold, runner.policy.labels)


def _wrong_total(runner: ProbeRunner, probe: Probe, example: str) -> Finding | None:
    """Rows that each score right may still add up wrong. Any other cause is already reported."""
    proven = set(map(id, runner.proven))
    if runner.baseline.score != runner.policy.score([]) or not proven >= set(map(id, probe.rows)):
        return None
    message = f"The score is the sum of every row's points. {example}"
    return Finding("error", "wrong_points", runner.path(runner.score_name), message)


def _doubt(runner: ProbeRunner, probe: Probe, found: Outcome, unsure: set[str]) -> str:
    """Why a mismatch may be the probe's fault and not the seed's."""
    policy = runner.policy
    if not probe.is_firm:
        return " The agenda can also be read the seed's way."
    unmoved = found.verdict == runner.baseline.verdict
    counted = isinstance(probe.test, CountTest)
    if (
        (fold(found.verdict) in unsure and probe.rows)
        or (counted and unmoved and runner.hangs_on_unpaired(probe.rows))
        or (runner.background and probe.misses and probe.misses in policy.scope)
        or (found.score is None and policy.awards and runner.formula.attributes)
    ):
        return " A part of the seed that went unverified may explain this."
    return ""
