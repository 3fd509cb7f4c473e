"""Runs rows that are written in the agenda's terms through the seed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from formulas.compiling.agenda_check.pairing import Pairing, Setting, allowed
from formulas.compiling.agenda_check.prose import step_path
from formulas.compiling.policy import (
    Award,
    Clause,
    Fact,
    Is,
    Match,
    Policy,
    Row,
    Value,
    leaves,
    terms_of,
)
from formulas.compiling.policy.variations import meeting, variations
from formulas.compiling.policy.words import is_blank, show
from formulas.language import AGE_YEARS, EvaluationError, Finding, Formula, fold

# A seed may round its score.
TOLERANCE = Fraction(1, 150)

_UNSET: dict[str, Any] = {"bool": False, "int": 0, "float": 0, "string": "something happened"}


class Unverifiable(Exception):
    def __init__(self, finding: Finding) -> None:
        self.finding = finding


@dataclass(frozen=True)
class Outcome:
    verdict: str
    score: Fraction | None
    values: dict[str, Any]


def unverified(path: str, message: str) -> Finding:
    return Finding("warning", "unverified", path, message)


def departure(code: str, path: str, message: str, *, unless: object) -> Finding:
    """An error, or only a warning if there is a reason to doubt it."""
    return Finding("warning" if unless else "error", code, path, message)


class ProbeRunner:
    def __init__(self, formula: Formula, policy: Policy) -> None:
        self.formula, self.policy = formula, policy
        self.pairing = Pairing(formula, policy)
        self.failures: list[Finding] = []
        # Rows whose points the seed has been seen to get right.
        self.proven: list[Row] = []
        # Settings of unpaired fields without which the seed ignores every row.
        self.background: Setting = {}
        scored = {award.fact[0] for award in policy.awards}
        asked = {term for award in policy.awards for term in terms_of(award.only)}
        self.gates = (terms_of(policy.scope) | asked) - scored
        self._defaults = _defaults(formula, self.pairing)
        self.score_name = _score_name(formula)
        self._reads: dict[str, set[str]] = {}
        self._earning: dict[Award, Row] = {}
        self.baseline = self._baseline()

    def row(self, match: Match, facts: dict[str, Value] | None = None) -> Row:
        """A row that counts and passes `match`, with paired values where there is a choice."""
        match = (*self.policy.scope, *match, *(Is(t, (v,)) for t, v in (facts or {}).items()))
        plain = [test for test in match if isinstance(test, Is)]
        chosen: dict[str, Value] = {}
        for term in dict.fromkeys(test.term for test in plain):
            tests = [test for test in plain if test.term == term]
            values = allowed(self.policy, tests[0])
            for test in tests[1:]:
                values = [value for value in values if (value in test.values) != test.negated]
            if values:
                chosen[term] = next((v for v in values if self.knows((term, v))), values[0])
        row = Row(chosen | (facts or {}))
        # A seed may fairly treat a field that is left out in another way, so none is.
        rest = tuple(clause for clause in match if not isinstance(clause, Is))
        return meeting(self.policy, row, rest, match) or row

    def earning(self, award: Award) -> Row:
        """A flag is tried beside a scored value, where every reading gives it its points."""
        if award not in self._earning:
            row = self.row(award.only, dict([award.fact]))
            bases = [a for a in self.policy.awards if not a.is_modifier and self.knows(a.fact)]
            if (
                award.is_modifier
                and bases
                and all(a.is_modifier for a in self.policy.awards_for(row))
            ):
                tries = (self.row(award.only + a.only, dict([a.fact, award.fact])) for a in bases)
                row = next((each for each in tries if award in self.policy.awards_for(each)), row)
            self._earning[award] = row
        return self._earning[award]

    def failing(self, row: Row, test: Clause) -> Iterator[tuple[Row, int]]:
        """The row changed to fail `test`, in each way that the seed can say, with its option.

        For an age or a combination, the changes that still pass are given too.
        """
        if not isinstance(test, Is):
            terms = terms_of((test,))
            for each in variations(self.policy, row, (test,)) if self.can_tell(test) else ():
                if all(self.knows(fact) for fact in each.facts.items() if fact[0] in terms):
                    yield each, 0
            return
        values = self.policy.terms[test.term].values
        if not values and not test.negated and self.knows((test.term, True)):
            yield Row({t: v for t, v in row.facts.items() if t != test.term}, row.age), 0
        for value in values or [True]:
            if (value in test.values) == test.negated:
                for option in range(len(self.pairing.options.get((test.term, value), ()))):
                    yield Row({**row.facts, test.term: value}, row.age), option

    def can_tell(self, clause: Clause) -> bool:
        """Whether the seed has a way to say every value that the clause names."""
        tests = [leaf for leaf in leaves((clause,)) if isinstance(leaf, Is)]
        return all(self.knows((test.term, value)) for test in tests for value in test.values)

    def worth(self, row: Row) -> Fraction:
        return self.policy.score([row]) - self.policy.score([])

    def knows(self, fact: Fact) -> bool:
        return fact in self.pairing.options

    def settings(self, row: Row, option: int = 0) -> Setting | None:
        """The row in the seed's own fields, unless the seed has no way to say it."""
        said: Setting = {}
        for fact in row.facts.items():
            options = self.pairing.options.get(fact, [{}] if fact[0] in self.gates else [])
            if not options:
                return None
            for name, value in options[option % len(options)].items():
                if said.setdefault(name, value) != value:
                    return None
        return said

    def run(
        self, rows: Sequence[Row], option: int = 0, extra: Setting | None = None
    ) -> Outcome | None:
        """None if the rows can't be said in the seed's fields, or the seed fails on them."""
        raw: dict[int, dict[str, Any]] = {}
        for row in rows:
            if id(row) not in raw:
                if (said := self.settings(row, option)) is None:
                    return None
                age = {AGE_YEARS: float(row.age)}
                raw[id(row)] = self._defaults | self.background | said | (extra or {}) | age
        try:
            return self._evaluate([raw[id(row)] for row in rows])
        except EvaluationError as error:
            if not self.failures:
                self.failures.append(self._failure(error, self.describe(rows, option)))
            return None

    def added(self, outcome: Outcome) -> Fraction:
        return (outcome.score or Fraction(0)) - (self.baseline.score or 0)

    def misscores(self, row: Row, found: Outcome) -> bool:
        if found.score is None or not self.policy.awards:
            return False
        return abs(self.added(found) - self.worth(row)) > TOLERANCE

    def wrong(self, row: Row, option: int = 0) -> Outcome | None:
        """What the seed makes of this one row, if that is not the agenda's score."""
        found = self.run([row], option)
        return found if found and self.misscores(row, found) else None

    def example(self, row: Row, found: Outcome, option: int = 0) -> str:
        return (
            f"Example: {self.describe([row], option)} scores {show(self.added(found))}, "
            f"but should score {show(self.worth(row))}."
        )

    def moved(self, found: Outcome, before: Outcome | None = None) -> list[str]:
        """The steps behind the score that differ between two outcomes."""
        feeding = self.reads(self.score_name or self.formula.verdict_name) | {self.score_name}
        earlier = (before or self.baseline).values
        return [name for name, n in found.values.items() if name in feeding and n != earlier[name]]

    def describe(self, rows: Sequence[Row], option: int = 0) -> str:
        kinds = Counter(self._describe(row, option) for row in rows)
        said = [f"{n} row{'s' * (n > 1)} with {kind}" for kind, n in kinds.items()]
        return " and ".join(said) or "no rows"

    def _describe(self, row: Row, option: int) -> str:
        said = self.background | (self.settings(row, option) or {})
        parts = [f"{name} = {'true' if v is True else repr(v)}" for name, v in said.items()]
        parts += [f"{AGE_YEARS} = {show(round(row.age, 4))}"] * bool(row.age)
        return ", ".join(parts) or "nothing set"

    def reads(self, step: str) -> set[str]:
        if step not in self._reads:
            self._reads[step] = self.formula.depends_on(step)
        return self._reads[step]

    def path(self, step: str | None) -> str:
        return step_path(self.formula, step or self.formula.verdict_name)

    def hangs_on_unpaired(self, rows: Sequence[Row]) -> bool:
        """Whether a step that reads these rows also reads a field that no probe can set."""
        if not (free := self.pairing.free_fields - self.background.keys()):
            return False
        fields = {name for row in rows for name in self.settings(self._ungated(row)) or ()}
        steps = [step.name for step in self.formula.seed.compute if step.op in ("count", "sum")]
        return any(self.reads(step) & free and self.reads(step) & fields for step in steps)

    def _ungated(self, row: Row) -> Row:
        return Row({term: value for term, value in row.facts.items() if term not in self.gates})

    def _evaluate(self, rows: list[dict[str, Any]]) -> Outcome:
        result = self.formula.evaluate(rows)
        score = result.exact[self.score_name] if self.score_name else None
        score = Fraction(score) if isinstance(score, int | Fraction) else None
        return Outcome(str(result.verdict), score, result.exact)

    def _baseline(self) -> Outcome:
        try:
            return self._evaluate([])
        except EvaluationError as error:
            raise Unverifiable(self._failure(error, "no rows")) from None

    def _failure(self, error: EvaluationError, example: str) -> Finding:
        [(path, [cause, *_]), *_] = error.errors.items()
        if self.formula.attributes or (self.pairing.free_fields and "Null here" in cause):
            return unverified(
                path, f"A probe lacks what the seed needs, so it went unverified. {cause}"
            )
        return Finding("error", "fails_on_probe", path, f"The seed fails on {example}. {cause}")


def _defaults(formula: Formula, pairing: Pairing) -> dict[str, Any]:
    """A row on which nothing applies."""
    row = {}
    for field in formula.fields:
        if field.name in formula.used_fields:
            idle = (
                v for v in field.values if is_blank(v) and (field.name, v) not in pairing.active
            )
            row[field.name] = _UNSET.get(field.type, next(idle, None))
    return {name: value for name, value in row.items() if value is not None}


def _score_name(formula: Formula) -> str | None:
    steps = {fold(step.name): step for step in formula.seed.compute}
    source = fold(getattr(steps[fold(formula.verdict_name)], "source", None) or "")
    named = [fold(name) for name in formula.seed.output if re.search("score|points", name, re.I)]
    return next((steps[name].name for name in ("score", source, *named) if name in steps), None)
