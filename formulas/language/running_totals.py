"""One subject's running totals, and the verdicts that its unread documents leave possible."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date as Date  # noqa: N812 (`date` is an argument's name)
from typing import Any

from formulas.language.bounds import ANY_NUMBER, Bounds, Linear, between, exactly, weighted
from formulas.language.bounds_evaluation import BoundsEvaluator
from formulas.language.evaluation import Result, failure, read_context, run, term_of
from formulas.language.findings import EvaluationError, Fault
from formulas.language.program import Program
from formulas.language.row_reader import Groups, Row
from formulas.language.search_strategy import Strategy
from formulas.language.values import AGE_YEARS, REVIEW_DATE, Number, fold, plain


@dataclass(frozen=True)
class Outlook:
    """`verdicts` is empty if they can't be listed, as when the verdict is a score."""

    decided: bool
    verdicts: list[Any]


@dataclass(frozen=True)
class SeedStop:
    """The seed's own rule says stop. With no `verdict`, the computed one stands."""

    verdict: Any


class Tally:
    def __init__(
        self,
        program: Program,
        strategy: Strategy,
        unread: Iterable[Date | None],
        context: Mapping[str, Any] | None,
        as_of: Date | None,
    ) -> None:
        self._strategy = strategy
        self._program = program
        self._as_of = as_of
        self._unread = Counter(program.unread_bounds.band(day, as_of) for day in unread)
        self.unread = self._unread.total()
        self._relevant = 0
        self._totals: dict[str, Number] = {step.name: 0 for step in program.sums}
        self._rows: Counter[tuple[tuple[str, Any], ...]] = Counter()
        self._fixed = run(program.fixed, read_context(context, program.attributes), self._groups())
        self._shared = {name: self._fixed[name] for name in program.shared_names}
        self._known = tuple((name, exactly(value)) for name, value in self._shared.items())

    def add(self, row: Row | None, date: Date | None = None) -> None:
        """Count the document of that date as read. `row` is None if it wasn't relevant."""
        band = self._program.unread_bounds.band(date, self._as_of)
        if not self._unread[band]:
            raise ValueError(f"No unread document is dated {date}.")
        if row is not None:
            self._count(row, date)
        self._unread[band] -= 1
        self.unread -= 1

    def _count(self, row: Row, day: Date | None) -> None:
        reader = self._program.reader
        # The bounds relied on the document's date, so the row may not bring another.
        dated = reader.read(row, "row") | {REVIEW_DATE: day, AGE_YEARS: None}
        own = reader.scope(dated, self._as_of)
        scope, terms = own | self._shared, {}
        for step in self._program.sums:
            try:
                terms[step.name] = term_of(step, scope)
            except Fault as fault:
                raise failure(step, fault, scope, "this row") from None
        for name, term in terms.items():
            self._totals[name] += term
        if self._program.late_sums:
            self._rows[tuple(own.items())] += 1
        self._relevant += 1

    def result(self) -> Result:
        """The values if no other document is relevant."""
        return self._program.result(self._values(), [])

    def outlook(self) -> Outlook:
        if not self.unread:
            return Outlook(True, [self.result().verdict])
        scope = {name: exactly(value) for name, value in self._fixed.items()}
        scope |= {name: Linear(total, {name: 1}) for name, total in self._totals.items()}
        evaluator = BoundsEvaluator(scope, self._resolve)
        for step in self._program.steps:
            if step.name not in scope:
                scope[step.name] = ANY_NUMBER if step.per_row else evaluator.bounds(step.tree)
        possible = evaluator.resolved(scope[self._program.verdict.name])
        if not isinstance(possible, frozenset):
            return Outlook(False, [])
        values = {plain(value) for value in possible - {None}}
        verdicts = [label for label in self._program.verdicts if label in values]
        verdicts += sorted(values.difference(verdicts), key=str)
        # A lone verdict is no proof if the rest could still fall into a gap or divide by zero.
        may_fail = evaluator.may_fail or None in possible or bool(self._program.late_sums)
        return Outlook(len(verdicts) == 1 and not may_fail, verdicts)

    def seed_stop(self) -> SeedStop | None:
        strategy = self._strategy
        try:
            values = self._values()
        except EvaluationError:
            return None  # For example an average of no rows, which can't be judged yet.
        score = next((value for name, value in values.items() if fold(name) == "score"), 0)
        scope = {"score": score, "extractions": range(self._relevant), "remaining": self.unread}
        scope |= values
        if "stopping_condition" in strategy and not strategy.value("stopping_condition", scope):
            return None
        verdict = plain(strategy.value("early_verdict_expr", scope))
        if verdict is None and "stopping_condition" not in strategy:
            return None
        labels = {fold(str(label)): label for label in self._program.verdicts}
        return SeedStop(labels.get(fold(verdict), verdict) if isinstance(verdict, str) else verdict)

    def _values(self) -> dict[str, Any]:
        return run(self._program.steps, self._fixed | self._totals, self._groups())

    def _groups(self) -> Groups:
        return Groups({key: dict(key) for key in self._rows}, self._rows, self._rows.elements)

    def _resolve(self, form: Linear) -> Bounds:
        weights, unread_bounds = tuple(form.weights.items()), self._program.unread_bounds
        rest = weighted(
            (count, unread_bounds.interval(weights, band, self._known))
            for band, count in self._unread.items()
            if count
        )
        return between(form.constant + rest.low, form.constant + rest.high)
