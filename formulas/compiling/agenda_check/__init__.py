"""Checks a seed against the agenda that it was written from, by what it does. Needs no Django."""

from collections.abc import Iterator

from formulas.compiling.agenda_check.points import check_points
from formulas.compiling.agenda_check.probe_runner import ProbeRunner
from formulas.compiling.agenda_check.prose import check_labels, check_prose
from formulas.compiling.agenda_check.unpaired import check_filters, find_background
from formulas.compiling.agenda_check.verdicts import VerdictProbes
from formulas.compiling.outline.errors import NotAnOutline, OutlineError
from formulas.compiling.outline.reader import read_outline
from formulas.compiling.policy import Policy
from formulas.language import Finding, Formula

__all__ = ["check_against_agenda", "findings_of"]

MAX_FINDINGS = 40


def findings_of(formula: Formula, agenda: str) -> list[Finding]:
    """Where the seed departs from its agenda, if it has one, and then its own warnings."""
    against = check_against_agenda(formula, agenda) if agenda else []
    return [*against, *formula.warnings]


def check_against_agenda(formula: Formula, agenda: str) -> list[Finding]:
    """Where the seed departs from the agenda, errors first, and what could not be verified."""
    try:
        findings = list(_check_outline(formula, read_outline(agenda).policy))
    except NotAnOutline as refusal:
        findings = list(check_prose(formula, agenda, refusal.line))
    except OutlineError as refusal:
        return [Finding("error", refusal.code, "agenda", f"Line {refusal.line}: {refusal.cause}")]
    return sorted(dict.fromkeys(findings), key=lambda found: found.severity)[:MAX_FINDINGS]


def _check_outline(formula: Formula, policy: Policy) -> Iterator[Finding]:
    yield from check_labels(formula, policy.labels)
    yield from _check_free_text(formula)
    runner = ProbeRunner(formula, policy)
    if not runner.findings and find_background(runner):
        check_filters(runner)
        VerdictProbes(runner, check_points(runner) if policy.awards else []).check()
    yield from runner.findings.values()


def _check_free_text(formula: Formula) -> Iterator[Finding]:
    deciding = formula.depends_on(formula.verdict_name)
    tests: dict[tuple[str, str], list[str]] = {}
    for path, field, literal in formula.free_text_tests:
        if field in deciding:
            tests.setdefault((path, field), []).append(literal)
    for (path, field), literals in tests.items():
        listed = ", ".join(map(repr, literals))
        yield Finding(
            "error",
            "free_text_decides",
            path,
            f"The result hangs on the free text {field} equalling {listed}, "
            "which a description in a reader's own words will not do. Example: a row with "
            f"{field} = {literals[0].lower() + ', the writer says'!r} fails the test. "
            "Use a bool or enum field for each.",
        )
