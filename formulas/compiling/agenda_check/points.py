"""Probes the points of one row at a time."""

from collections.abc import Iterator
from fractions import Fraction

from formulas.compiling.agenda_check.ages import check_ages
from formulas.compiling.agenda_check.probe_runner import Trial, departure, unverified
from formulas.compiling.agenda_check.sampling import spread, suspects
from formulas.compiling.outline.policy import Award, Row
from formulas.compiling.outline.words import show
from formulas.language import Finding


def check_points(trial: Trial) -> Iterator[Finding]:
    awards = trial.policy.awards
    if not awards:
        return
    paired = [award for award in awards if trial.knows(award.fact)]
    yield from _check_unpaired(trial, [award for award in awards if not trial.knows(award.fact)])
    if trial.baseline.score is None:
        trial.proven = [trial.earning(award) for award in paired]
        yield unverified("output", "The seed has no SCORE, so only its verdicts were verified.")
        return
    yield from _check_start(trial)
    right = []
    doubted = set(
        map(id, suspects(trial, [trial.earning(award) for award in paired], halving=True))
    )
    for award in paired:
        if id(trial.earning(award)) not in doubted and len(trial.pairing.options[award.fact]) == 1:
            right.append(award)
        # A modifier's probe has a base value too, whose own fault is reported only once.
        elif not award.is_modifier or _base_is_right(trial, award):
            fault = _check_award(trial, award)
            yield from [fault] if fault else ()
            right += [] if fault else [award]
    trial.proven = [trial.earning(award) for award in right]
    yield from _check_unscored(trial, paired)
    yield from _check_together(trial, right)
    yield from _check_invented(trial, right) if len(right) == len(awards) else ()
    yield from check_ages(trial, right)


def _blame(trial: Trial, award: Award) -> str:
    fields = trial.pairing.options[award.fact][0].keys()
    feeding = trial.reads(trial.score_name or "")
    names = [step.name for step in trial.formula.seed.compute if step.name in feeding]
    found = trial.run([trial.earning(award)])
    totals = {step.name for step in trial.formula.seed.compute if step.op == "expr"}
    moved = [name for name in trial.moved(found) if name not in totals] if found else []
    suspects = (name for name in [*moved, *names] if trial.reads(name) & fields)
    return trial.path(next(suspects, trial.score_name))


def _check_start(trial: Trial) -> Iterator[Finding]:
    score, start = trial.baseline.score or Fraction(0), trial.policy.start
    if score != start:
        message = f"With no rows the score is {show(score)}, but should be {show(start)}."
        yield departure(
            "wrong_points",
            trial.path(trial.score_name),
            message,
            unless=trial.formula.attributes or trial.policy.open_lines,
        )


def _without(row: Row, award: Award) -> Row:
    return Row({term: value for term, value in row.facts.items() if term != award.fact[0]})


def _base_is_right(trial: Trial, award: Award) -> bool:
    return not trial.wrong(_without(trial.earning(award), award))


def _check_award(trial: Trial, award: Award) -> Finding | None:
    row = trial.earning(award)
    for option in range(len(trial.pairing.options[award.fact])):
        if not (found := trial.wrong(row, option)):
            continue
        said = f'The agenda (line {award.line}) gives "{award.label}" {show(award.points)} points.'
        message = f"{said} {trial.example(row, found, option)}"
        is_ignored = trial.added(found) == trial.policy.points(_without(row, award))
        if is_ignored and award.line in trial.policy.open_lines:
            note = "That line has a proviso that could not be read, so this went unverified."
            return unverified(_blame(trial, award), f"{message} {note}")
        if is_ignored and trial.hangs_on_unpaired([Row(dict([award.fact]))]):
            note = "The step also reads fields that the agenda lacks, so this went unverified."
            return unverified(_blame(trial, award), f"{message} {note}")
        return Finding("error", "wrong_points", _blame(trial, award), message)
    return None


def _check_unpaired(trial: Trial, awards: list[Award]) -> Iterator[Finding]:
    is_provable = bool(awards) and not _has_unexplained_points(trial)
    for award in awards:
        said = f'"{award.label}" ({show(award.points)} points, line {award.line} of the agenda)'
        if is_provable and award.points:
            message = f"No field matches {said}, and nothing else in the seed could add them."
            yield Finding("error", "missing_points", "extract.fields", message)
        else:
            yield unverified("extract.fields", f"No field matches {said}, so it went unverified.")


def _has_unexplained_points(trial: Trial) -> bool:
    if trial.pairing.free_fields or trial.formula.attributes or trial.baseline.score is None:
        return True
    row = trial.earning(
        next((a for a in trial.policy.awards if trial.knows(a.fact)), trial.policy.awards[0])
    )
    plain = trial.run([row])
    for setting in trial.pairing.spare_settings:
        found = trial.run([row], extra=setting)
        if not plain or not found or trial.added(found) not in (0, trial.added(plain)):
            return True
    return False


def _check_unscored(trial: Trial, awards: list[Award]) -> Iterator[Finding]:
    """A value that the points list leaves out is worth nothing."""
    scored = {award.fact for award in trial.policy.awards}
    for term, award in {a.fact[0]: a for a in awards if not a.is_modifier}.items():
        unscored = [v for v in trial.policy.terms[term].values if (term, v) not in scored]
        for value in spread(unscored):
            row = Row({**trial.earning(award).facts, term: value})
            if found := trial.wrong(row):
                message = f'The agenda gives "{value}" no points. {trial.example(row, found)}'
                yield Finding("error", "wrong_points", _blame(trial, award), message)
                break


def _check_invented(trial: Trial, awards: list[Award]) -> Iterator[Finding]:
    """Values that match nothing in the agenda may be synonyms, but may be the writer's own idea."""
    row = trial.earning(next((award for award in awards if award.points), awards[0]))
    taken = {*(trial.settings(row) or ()), *trial.background}
    for setting in spread([s for s in trial.pairing.spare_settings if taken.isdisjoint(s)], 40):
        found = trial.run([row], extra=setting)
        if found and trial.misscores(row, found):
            [(name, value)] = setting.items()
            yield unverified(
                "extract.fields",
                f"Nothing in the agenda matches {name} = {value!r}, so it went unverified. With "
                f"it, {trial.describe([row])} scores {show(trial.added(found))} instead of "
                f"{show(trial.policy.points(row))}.",
            )


def _check_together(trial: Trial, awards: list[Award]) -> Iterator[Finding]:
    """Modifiers add up, on every base value. Those of opposite sign may well exclude each other."""
    bases = spread([trial.earning(award) for award in awards if not award.is_modifier])
    for sign in (1, -1):
        modifiers = [award for award in awards if award.is_modifier and award.points * sign > 0]
        fields = {tuple(trial.pairing.options[award.fact][0]): award for award in modifiers}
        flags = {award.fact[0]: True for award in fields.values()}
        # A modifier may ask more of a row than the base value does.
        needed = dict(
            fact for each in fields.values() for fact in trial.earning(each).facts.items()
        )
        for base in (bases or [trial.earning(award) for award in modifiers[:1]]) if flags else ():
            row = Row({**needed, **base.facts, **flags})
            if found := trial.wrong(row):
                message = (
                    f"Every modifier that applies adds its points. {trial.example(row, found)}"
                )
                yield departure(
                    "wrong_points",
                    trial.path(trial.score_name),
                    message,
                    unless=trial.policy.open_lines,
                )
                break
