"""Probes rows that the agenda leaves out: they must score nothing and count for nothing."""

from collections.abc import Iterator

from formulas.compiling.agenda_check.probe_runner import Outcome, ProbeRunner, departure, unverified
from formulas.compiling.agenda_check.sampling import sample, spread, suspects
from formulas.compiling.policy import Clause, CountTest, Is, Policy, Row, matches
from formulas.compiling.policy.words import content
from formulas.language import Finding, fold

CODE = "excluded_rows_count"


def rule_of(policy: Policy, test: Clause) -> str:
    if not isinstance(test, Is):
        return f"The agenda (line {test.line}) says which rows count"
    term = policy.terms[test.term]
    values = " or ".join(term.label if value is True else str(value) for value in test.values)
    verb = "leaves out" if test.negated else "counts only"
    return f'The agenda (line {test.line}) {verb} rows that are "{values}"'


def check_exclusions(runner: ProbeRunner) -> Iterator[Finding]:
    """One finding for each rule that the seed breaks, however many of its steps break it."""
    policy = runner.policy
    cases: dict[Clause, list[Row]] = {test: [] for test in policy.scope}
    for award in sample(policy.awards):
        for test in dict.fromkeys(policy.scope + award.only):
            cases.setdefault(test, []).append(runner.earning(award))
    for counted in policy.tests():
        if isinstance(counted, CountTest):
            for test in {*counted.match, *policy.scope} & cases.keys():
                cases[test].append(runner.row(counted.match))
    reported: set[object] = set()
    for test, rows in cases.items():
        about = test.term if isinstance(test, Is) else test
        check = (
            _check(runner, test, rows) if isinstance(test, Is) else _check_mixed(runner, test, rows)
        )
        if about not in reported and check:
            reported.add(about)
            yield check


def _check_mixed(runner: ProbeRunner, test: Clause, rows: list[Row]) -> Finding | None:
    """An age or a combination of values, on each side of which the points must be right."""
    rule = rule_of(runner.policy, test)
    if not runner.can_tell(test):
        return unverified("extract.fields", f"{rule}. No field matches, so this went unverified.")
    for row in spread([row for row in rows if not runner.wrong(row)]):
        for changed, _ in runner.failing(row, test):
            if found := runner.wrong(changed):
                path = runner.path(next(iter(runner.moved(found)), runner.score_name))
                code = "wrong_points" if test.holds(changed) else CODE
                message = f"{rule}, and the seed differs. {runner.example(changed, found)}"
                is_fair = _lacks_base(runner, changed) or runner.hangs_on_unpaired([changed])
                return departure(code, path, message, unless=is_fair)
    return None


def _lacks_base(runner: ProbeRunner, row: Row) -> bool:
    """Whether the row has a modifier, and none of the values that have points."""
    awards = runner.policy.awards
    kinds = {award.is_modifier for award in awards if award.fact in row.facts.items()}
    return kinds == {True} and not all(award.is_modifier for award in awards)


def _check(runner: ProbeRunner, test: Is, rows: list[Row]) -> Finding | None:
    values = runner.policy.terms[test.term].values or [True]
    if test.term in runner.gates and not any(runner.knows((test.term, value)) for value in values):
        return _unpaired(runner, test)
    faults = []
    tries = [each for row in rows for each in runner.failing(row, test)]
    doubted = set(map(id, suspects(runner, [row for row, option in tries if not option])))
    for excluded, option in tries:
        if option or id(excluded) in doubted:
            found = runner.run([excluded], option)
            if found and runner.misscores(excluded, found):
                path = runner.path(next(iter(runner.moved(found)), None))
                return _leak(runner, test, excluded, path, runner.example(excluded, found, option))
            if (
                found
                and test.term in runner.gates
                and (step := _counted(runner, test, excluded, found))
            ):
                example = f"Example: {runner.describe([excluded], option)} is counted in {step}."
                faults.append(_leak(runner, test, excluded, runner.path(step), example))
    return faults[0] if faults else None


def _counted(runner: ProbeRunner, rule: Is, row: Row, found: Outcome) -> str | None:
    policy = runner.policy
    counts = (test for test in policy.tests() if isinstance(test, CountTest))
    is_wanted = any(rule not in policy.scope + award.only for award in policy.awards)
    if is_wanted or any(matches(test.match + policy.scope, row) for test in counts):
        return None
    return next(
        (name for name, n in found.values.items() if fold(name) == "n_incidents" and n), None
    )


def _leak(runner: ProbeRunner, test: Is, row: Row, path: str, example: str) -> Finding:
    if test.term not in runner.gates and _lacks_base(runner, row):
        message = f"Modifiers add points to a row that has none, which may not be meant. {example}"
        return Finding("warning", "modifier_without_base", path, message)
    message = f"{rule_of(runner.policy, test)}, but the seed does not filter on that. {example}"
    options = [runner.pairing.options.get((test.term, value), [{}])[0] for value in test.values]
    is_read = any(option.keys() & runner.formula.used_fields for option in options)
    # The field that every probe had to set may be the seed's own way to tell these rows apart.
    return Finding("warning" if runner.background and not is_read else "error", CODE, path, message)


def _unpaired(runner: ProbeRunner, test: Is) -> Finding:
    rule = rule_of(runner.policy, test)
    texts = (
        f"{field.description} {' '.join(field.values.values())}" for field in runner.formula.fields
    )
    words = content(" ".join(map(str, test.values))) - {"not"}
    if runner.pairing.free_fields or words <= content(" ".join(texts)):
        return unverified("extract.fields", f"{rule}. No field matches, so this went unverified.")
    message = f"{rule}, but no field of the seed tells them apart, so every row counts."
    return Finding("error", CODE, "extract.fields", message)
