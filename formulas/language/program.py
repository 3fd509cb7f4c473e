"""A seed's compiled steps, sorted by what they depend on."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from formulas.language.evaluation import Result, Step
from formulas.language.findings import EvaluationError
from formulas.language.row_reader import RowReader
from formulas.language.schema import Seed
from formulas.language.steps import Computation
from formulas.language.tree import Type
from formulas.language.unread_bounds import UnreadBounds
from formulas.language.values import CONTEXT, fold, plain


class Program:
    def __init__(self, seed: Seed, steps: Sequence[Computation]) -> None:
        self.fields = seed.extract.fields
        self.steps = steps
        self.reader = RowReader(self.fields, steps)
        self.by_name = {fold(step.name): step for step in steps}
        outputs = [self.by_name[fold(name)] for name in seed.output]
        self.output_names = [step.name for step in outputs]
        texts = (step for step in outputs if step.tree.type is Type.TEXT)
        self.verdict = self.by_name.get("verdict") or next(texts, outputs[0])
        self.verdicts = [plain(label) for label in self.verdict.labels or ()]
        names = {name for step in steps for name in step.uses}
        self.attributes = {n.removeprefix(CONTEXT) for n in names if n.startswith(CONTEXT)}

        # Lookups and constants are known before any row is read.
        self.fixed: list[Computation] = []
        # These sums can be kept as running totals.
        self.sums: list[Computation] = []
        # These sums read other totals, so they are added up afresh each time.
        self.late_sums: list[Computation] = []
        variable: set[str] = set()
        for step in steps:
            is_independent = variable.isdisjoint(step.uses)
            if step.per_row:
                (self.sums if is_independent else self.late_sums).append(step)
            elif is_independent:
                self.fixed.append(step)
                continue
            variable.add(step.name)
        self.shared_names = sorted({n for step in self.sums for n in step.uses} - self.reader.used)

    @cached_property
    def unread_bounds(self) -> UnreadBounds:
        return UnreadBounds(self.fields, self.sums, self.reader)

    def result(self, scope: Mapping[str, Any], trace: list[Step]) -> Result:
        exact = {step.name: scope[step.name] for step in self.steps}
        if exact[self.verdict.name] is None:
            message = f"{self.verdict.name} is null, which is no verdict. Is an ELSE missing?"
            raise EvaluationError({self.verdict.path: message})
        values = {name: plain(value) for name, value in exact.items()}
        output = {name: values[name] for name in self.output_names}
        return Result(output, values, exact, values[self.verdict.name], trace)
