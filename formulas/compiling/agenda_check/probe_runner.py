"""Judges a probe, which is some rows in the agenda's terms, by both the seed and the agenda."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Any

from formulas.compiling.agenda_check.pairing import Pairing, Setting
from formulas.compiling.agenda_check.prose import step_path
from formulas.compiling.policy import Clause, Policy, Row, terms_of
from formulas.compiling.policy.words import show
from formulas.language import AGE_YEARS, EvaluationError, Finding, Formula, fold

EXCLUDED = "excluded_rows_count"
# A seed may round its score.
_TOLERANCE = Fraction(1, 150)


@dataclass(frozen=True)
class Outcome:
    verdict: str
    score: Fraction | None
    values: dict[str, Any]


@dataclass(frozen=True)
class Claim:
    """What a probe tries. Only the worst finding is kept of those that are `about` one thing."""

    about: object
    said: str
    code: str = "wrong_points"
    # The agenda can fairly be read another way.
    is_soft: bool = False
    # The seed's fields that lead to the step at fault.
    fields: Collection[str] = ()


class ProbeRunner:
    def __init__(self, formula: Formula, policy: Policy) -> None:
        self.formula, self.policy = formula, policy
        self.pairing = Pairing(formula, policy)
        self.findings: dict[object, Finding] = {}
        # Settings of unpaired fields without which the seed ignores every row.
        self.background: Setting = {}
        # Verdicts that have a condition which no probe can meet.
        self.unsure: set[str] = set()
        self.reads = cache(formula.depends_on)
        self.score_name = _score_name(formula)
        self.baseline = Outcome("", None, {})
        self.baseline = self.run([]) or self.baseline

    def report(self, claim: Claim, path: str, example: str = "") -> None:
        message = f"{claim.said} {example}".strip()
        new = Finding("warning" if claim.is_soft else "error", claim.code, path, message)
        if new.severity < self.findings.setdefault(claim.about, new).severity:
            self.findings[claim.about] = new

    def unverified(self, cause: str, path: str = "extract.fields") -> None:
        self.report(Claim(cause, f"{cause}, so it went unverified.", "unverified", True), path)

    def path(self, step: str | None = None) -> str:
        return step_path(self.formula, step or self.formula.verdict_name)

    def run(
        self, rows: Sequence[Row], option: int = 0, extra: Setting | None = None
    ) -> Outcome | None:
        """None if the rows can't be said in the seed's fields, or the seed fails on them."""
        raw: dict[int, dict[str, Any]] = {}
        for row in {id(row): row for row in rows}.values():
            if (said := self.pairing.settings(row, option)) is None:
                return None
            age = {AGE_YEARS: float(row.age)}
            raw[id(row)] = self.pairing.blank | self.background | said | (extra or {}) | age
        try:
            result = self.formula.evaluate([raw[id(row)] for row in rows])
        except EvaluationError as error:
            [(path, [cause, *_]), *_] = error.errors.items()
            if self.formula.attributes or (self.pairing.free_fields and "Null here" in cause):
                self.unverified("A probe lacks something that the seed needs", path)
            else:
                failed = f"The seed fails on {self.describe(rows, option)}."
                self.report(Claim("failure", failed, "fails_on_probe"), path, cause)
            return None
        score = result.exact[self.score_name] if self.score_name else None
        score = Fraction(score) if isinstance(score, int | Fraction) else None
        return Outcome(str(result.verdict), score, result.exact)

    def added(self, found: Outcome) -> Fraction:
        return (found.score or Fraction(0)) - (self.baseline.score or 0)

    def worth(self, rows: Sequence[Row]) -> Fraction:
        return self.policy.score(rows) - self.policy.score([])

    def misscores(self, rows: Sequence[Row], found: Outcome) -> bool:
        is_scored = found.score is not None and bool(self.policy.awards)
        return is_scored and abs(self.added(found) - self.worth(rows)) > _TOLERANCE

    def scores_right(self, rows: Sequence[Row], claim: Claim) -> bool:
        """Tries each way that the seed has to say the rows, and reports the first to fail."""
        for option in range(self.pairing.ways(rows)):
            if (found := self.run(rows, option)) is None:
                return False
            if self.misscores(rows, found):
                got, right = self.added(found), self.worth(rows)
                example = f"Example: {self.describe(rows, option)} scores {show(got)}, "
                example += f"but should score {show(right)}."
                path = self.path(self._blamed(found, claim.fields) or self.score_name)
                if abs(got) < abs(right) and self._hangs_on_unpaired(claim.fields):
                    self.unverified(f"{example} The step reads fields that the agenda lacks", path)
                else:
                    self.report(claim, path, example)
                return False
        return True

    def compare_verdicts(self, rows: Sequence[Row], claim: Claim) -> None:
        score, right = self.policy.judge(rows)
        for option in range(self.pairing.ways(rows)):
            if (found := self.run(rows, option)) is None:
                return
            if self.misscores(rows, found) or "start" in self.findings:
                # Rows that each score right may still add up wrong.
                if all(finding.code == "unverified" for finding in self.findings.values()):
                    said = "The score is the sum of every row's points."
                    self.scores_right(rows, replace(claim, about="sum", said=said, code=Claim.code))
                return
            given = fold(found.verdict)
            # A label that the agenda lacks is reported once, by the check of the labels.
            is_foreign = found.verdict in map(str, self.formula.verdicts)
            is_foreign &= given not in map(fold, self.policy.labels)
            if given == fold(right.label) or is_foreign:
                continue
            example = f"Example: {self.describe(rows, option)}"
            example += f" (score {show(score)})" * bool(self.policy.awards)
            example += f" should give {right.label!r}, but the seed gives {found.verdict!r}."
            is_unsure = bool(
                (given in self.unsure and rows)
                or (
                    found.verdict == self.baseline.verdict and self._hangs_on_unpaired(claim.fields)
                )
                or (self.background and claim.code == EXCLUDED)
                or (found.score is None and self.policy.awards and self.formula.attributes)
            )
            example += " A part of the seed that went unverified may explain this." * is_unsure
            example += " The agenda can also be read the seed's way." * claim.is_soft
            self.report(replace(claim, is_soft=claim.is_soft or is_unsure), self.path(), example)

    def is_blind_to(self, clause: Clause) -> bool:
        """The field that every probe had to set may be the seed's own way to tell such rows."""
        paired = self.pairing.fields_of(terms_of((clause,)))
        return bool(self.background) and not paired & self.formula.used_fields

    def describe(self, rows: Sequence[Row], option: int = 0) -> str:
        def kind(row: Row) -> str:
            said = self.background | (self.pairing.settings(row, option) or {})
            parts = [f"{name} = {'true' if v is True else repr(v)}" for name, v in said.items()]
            parts += [f"{AGE_YEARS} = {show(round(row.age, 4))}"] * bool(row.age)
            return ", ".join(parts) or "nothing set"

        said = [f"{n} row{'s' * (n > 1)} with {k}" for k, n in Counter(map(kind, rows)).items()]
        return " and ".join(said) or "no rows"

    def _totals(self, fields: Collection[str]) -> list[str]:
        """The steps that go over the rows, and read one of these fields or none at all."""
        steps = [step.name for step in self.formula.seed.compute if step.op != "expr"]
        read = {n: self.reads(n) & self.formula.used_fields for n in steps if fields}
        own = [n for n in read if not read[n]] + [n for n in read if read[n].intersection(fields)]
        return [name for name in own if name != self.formula.verdict_name]

    def _blamed(self, found: Outcome, fields: Collection[str]) -> str | None:
        feeding = [n for n in self._totals(fields) if n in self.reads(self.score_name or n)]
        moved = [name for name in feeding if found.values[name] != self.baseline.values[name]]
        return next(iter(moved + feeding), None)

    def _hangs_on_unpaired(self, fields: Collection[str]) -> bool:
        """Whether a step that reads these fields also reads one that no probe can set."""
        free = self.pairing.free_fields - self.background.keys()
        return bool(free) and any(self.reads(step) & free for step in self._totals(fields))


def _score_name(formula: Formula) -> str | None:
    steps = {fold(step.name): step for step in formula.seed.compute}
    source = fold(getattr(steps[fold(formula.verdict_name)], "source", None) or "")
    named = [fold(name) for name in formula.seed.output if re.search("score|points", name, re.I)]
    return next((steps[name].name for name in ("score", source, *named) if name in steps), None)
