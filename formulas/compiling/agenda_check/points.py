"""Probes the points of one row at a time."""

from collections.abc import Iterator
from fractions import Fraction

from formulas.compiling.agenda_check.ages import check_ages
from formulas.compiling.agenda_check.probe_runner import ProbeRunner, departure, unverified
from formulas.compiling.agenda_check.sampling import spread, suspects
from formulas.compiling.policy import Award, Row
from formulas.compiling.policy.words import show
from formulas.language import Finding


def check_points(runner: ProbeRunner) -> Iterator[Finding]:
    awards = runner.policy.awards
    if not awards:
        return
    paired = [award for award in awards if runner.knows(award.fact)]
    yield from _check_unpaired(runner, [award for award in awards if not runner.knows(award.fact)])
    if runner.baseline.score is None:
        runner.proven = [runner.earning(award) for award in paired]
        yield unverified("output", "The seed has no SCORE, so only its verdicts were verified.")
        return
    yield from _check_start(runner)
    right = []
    doubted = set(
        map(id, suspects(runner, [runner.earning(award) for award in paired], halving=True))
    )
    for award in paired:
        if (
            id(runner.earning(award)) not in doubted
            and len(runner.pairing.options[award.fact]) == 1
        ):
            right.append(award)
        # A modifier's probe has a base value too, whose own fault is reported only once.
        elif not award.is_modifier or _base_is_right(runner, award):
            fault = _check_award(runner, award)
            yield from [fault] if fault else ()
            right += [] if fault else [award]
    runner.proven = [runner.earning(award) for award in right]
    yield from _check_unscored(runner, paired)
    yield from _check_together(runner, right)
    yield from _check_alone(runner, right)
    yield from _check_invented(runner, right) if len(right) == len(awards) else ()
    yield from check_ages(runner, right)


def _blame(runner: ProbeRunner, award: Award) -> str:
    fields = runner.pairing.options[award.fact][0].keys()
    feeding = runner.reads(runner.score_name or "")
    names = [step.name for step in runner.formula.seed.compute if step.name in feeding]
    found = runner.run([runner.earning(award)])
    totals = {step.name for step in runner.formula.seed.compute if step.op == "expr"}
    moved = [name for name in runner.moved(found) if name not in totals] if found else []
    suspects = (name for name in [*moved, *names] if runner.reads(name) & fields)
    return runner.path(next(suspects, runner.score_name))


def _check_start(runner: ProbeRunner) -> Iterator[Finding]:
    score, start = runner.baseline.score or Fraction(0), runner.policy.score([])
    if score != start:
        message = f"With no rows the score is {show(score)}, but should be {show(start)}."
        yield departure(
            "wrong_points",
            runner.path(runner.score_name),
            message,
            unless=runner.formula.attributes,
        )


def _without(row: Row, award: Award) -> Row:
    return Row({term: value for term, value in row.facts.items() if term != award.fact[0]}, row.age)


def _base_is_right(runner: ProbeRunner, award: Award) -> bool:
    return not runner.wrong(_without(runner.earning(award), award))


def _check_award(runner: ProbeRunner, award: Award) -> Finding | None:
    row = runner.earning(award)
    for option in range(len(runner.pairing.options[award.fact])):
        if not (found := runner.wrong(row, option)):
            continue
        said = f'The agenda (line {award.line}) gives "{award.label}" {show(award.points)} points.'
        message = f"{said} {runner.example(row, found, option)}"
        is_ignored = runner.added(found) == runner.worth(_without(row, award))
        if is_ignored and runner.hangs_on_unpaired([Row(dict([award.fact]))]):
            note = "The step also reads fields that the agenda lacks, so this went unverified."
            return unverified(_blame(runner, award), f"{message} {note}")
        return Finding("error", "wrong_points", _blame(runner, award), message)
    return None


def _check_unpaired(runner: ProbeRunner, awards: list[Award]) -> Iterator[Finding]:
    is_provable = bool(awards) and not _has_unexplained_points(runner)
    for award in awards:
        said = f'"{award.label}" ({show(award.points)} points, line {award.line} of the agenda)'
        if is_provable and award.points:
            message = f"No field matches {said}, and nothing else in the seed could add them."
            yield Finding("error", "missing_points", "extract.fields", message)
        else:
            yield unverified("extract.fields", f"No field matches {said}, so it went unverified.")


def _has_unexplained_points(runner: ProbeRunner) -> bool:
    if runner.pairing.free_fields or runner.formula.attributes or runner.baseline.score is None:
        return True
    row = runner.earning(
        next((a for a in runner.policy.awards if runner.knows(a.fact)), runner.policy.awards[0])
    )
    plain = runner.run([row])
    for setting in runner.pairing.spare_settings:
        found = runner.run([row], extra=setting)
        if not plain or not found or runner.added(found) not in (0, runner.added(plain)):
            return True
    return False


def _check_unscored(runner: ProbeRunner, awards: list[Award]) -> Iterator[Finding]:
    """A value that the points list leaves out is worth nothing."""
    scored = {award.fact for award in runner.policy.awards}
    for term, award in {a.fact[0]: a for a in awards if not a.is_modifier}.items():
        unscored = [v for v in runner.policy.terms[term].values if (term, v) not in scored]
        for value in spread(unscored):
            row = Row({**runner.earning(award).facts, term: value})
            if found := runner.wrong(row):
                message = f'The agenda gives "{value}" no points. {runner.example(row, found)}'
                yield Finding("error", "wrong_points", _blame(runner, award), message)
                break


def _check_invented(runner: ProbeRunner, awards: list[Award]) -> Iterator[Finding]:
    """Values that match nothing in the agenda may be synonyms, but may be the writer's own idea."""
    row = runner.earning(next((award for award in awards if award.points), awards[0]))
    taken = {*(runner.settings(row) or ()), *runner.background}
    for setting in spread([s for s in runner.pairing.spare_settings if taken.isdisjoint(s)], 40):
        found = runner.run([row], extra=setting)
        if found and runner.misscores(row, found):
            [(name, value)] = setting.items()
            yield unverified(
                "extract.fields",
                f"Nothing in the agenda matches {name} = {value!r}, so it went unverified. With "
                f"it, {runner.describe([row])} scores {show(runner.added(found))} instead of "
                f"{show(runner.worth(row))}.",
            )


def _check_alone(runner: ProbeRunner, awards: list[Award]) -> Iterator[Finding]:
    """Points for a mention need no scored value beside them, but a seed may fairly ask for one."""
    for award in spread([award for award in awards if award.is_modifier]):
        row = runner.row(award.only, dict([award.fact]))
        if row != runner.earning(award) and (found := runner.wrong(row)):
            message = (
                f'"{award.label}" (line {award.line}) needs no other value. '
                f"{runner.example(row, found)}"
            )
            yield Finding("warning", "wrong_points", _blame(runner, award), message)


def _check_together(runner: ProbeRunner, awards: list[Award]) -> Iterator[Finding]:
    """Modifiers add up, on every base value. Those of opposite sign may well exclude each other."""
    bases = spread([runner.earning(award) for award in awards if not award.is_modifier])
    for sign in (1, -1):
        modifiers = [award for award in awards if award.is_modifier and award.points * sign > 0]
        fields = {tuple(runner.pairing.options[award.fact][0]): award for award in modifiers}
        flags = {award.fact[0]: True for award in fields.values()}
        # A modifier may ask more of a row than the base value does.
        needed = dict(
            fact for each in fields.values() for fact in runner.earning(each).facts.items()
        )
        for base in (bases or [runner.earning(award) for award in modifiers[:1]]) if flags else ():
            row = Row({**needed, **base.facts, **flags})
            if found := runner.wrong(row):
                message = (
                    f"Every modifier that applies adds its points. {runner.example(row, found)}"
                )
                yield Finding("error", "wrong_points", runner.path(runner.score_name), message)
                break
