"""A checked seed, ready to judge rows."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import islice
from typing import Any

from formulas.language import lint
from formulas.language.evaluation import Result, Step, read_context, run
from formulas.language.findings import Finding, InvalidSeed, choices, shown
from formulas.language.limits import MAX_FINDINGS
from formulas.language.program import Program
from formulas.language.row_reader import Row
from formulas.language.running_totals import Tally
from formulas.language.schema import Seed
from formulas.language.schema_check import read_seed
from formulas.language.search_strategy import Strategy
from formulas.language.steps import StepCompiler
from formulas.language.tree import Apply, Constant, Type, walk
from formulas.language.values import AGE_YEARS, REVIEW_DATE, Number, fold, plain, to_number


def load(data: object) -> "Formula":
    """The seed in `data`, which is parsed JSON. Raises `InvalidSeed` if it has an error."""
    return Formula(read_seed(data))


def check(data: object) -> list[Finding]:
    """The seed's errors or, if it has none, its warnings."""
    try:
        return load(data).warnings
    except InvalidSeed as refusal:
        return refusal.findings


class Formula:
    def __init__(self, seed: Seed) -> None:
        compiler = StepCompiler(seed)
        if compiler.outsized:
            raise InvalidSeed(compiler.errors[-MAX_FINDINGS:])
        self._strategy = Strategy(seed.search_strategy, compiler.computed)
        errors = [*compiler.errors, *_output_errors(seed), *self._strategy.errors]
        if errors:
            raise InvalidSeed(errors[:MAX_FINDINGS])
        self.seed = seed
        self.fields = seed.extract.fields
        self._program = program = Program(seed, compiler.steps)
        self.output_names = program.output_names
        self.verdict_name = program.verdict.name
        self.verdicts = program.verdicts
        self.attributes = program.attributes
        self.used_fields = self._program.reader.used - {REVIEW_DATE, AGE_YEARS}
        self.needs_dates = self.used_fields != self._program.reader.used

    @cached_property
    def warnings(self) -> list[Finding]:
        return list(islice(lint.warnings(self.seed, self._program), MAX_FINDINGS))

    @cached_property
    def free_text_tests(self) -> list[tuple[str, str, str]]:
        """The path, field and literal of each test of a string field for equality."""
        return lint.free_text_tests(self._program)

    @cached_property
    def numbers(self) -> set[Number]:
        """The constants in `compute`, with the 1 and 0 that a count implies."""
        nodes = (node for step in self._program.steps for node in walk(step.tree))
        return {n.value for n in nodes if isinstance(n, Constant) and n.type is Type.NUMBER}

    def cost(self, *, subjects: int, rows: int) -> int:
        """How many terms it takes, at most, to judge so many subjects with so many rows in all."""
        return sum(
            (step.tree.size if isinstance(step.tree, Apply) else 1)
            * (rows if step.per_row else subjects)
            for step in self._program.steps
        )

    def depends_on(self, name: str) -> set[str]:
        """The fields, attributes and earlier values behind a computed value."""
        found = set(self._program.by_name[fold(name)].uses)
        for step in reversed(self._program.steps):
            if step.name in found:
                found.update(step.uses)
        return found

    def read_row(self, raw: Row, *, path: str = "row") -> dict[str, Any]:
        """The row as JSON, in the seed's own spelling. Raises `InvalidRow`."""
        return {name: plain(value) for name, value in self._program.reader.read(raw, path).items()}

    def evaluate(
        self,
        rows: Sequence[Row],
        *,
        context: Mapping[str, Any] | None = None,
        as_of: date | None = None,
        trace: bool = False,
        path: str = "rows",
    ) -> Result:
        """One subject's values. Raises `InvalidRow` or `EvaluationError`, citing `path`."""
        groups = self._program.reader.group(rows, as_of, path)
        known = read_context(context, self.attributes)
        steps: list[Step] = []
        values = run(self._program.steps, known, groups, path, steps if trace else None)
        return self._program.result(values, steps)

    def tally(
        self,
        unread: Iterable[date | None],
        *,
        context: Mapping[str, Any] | None = None,
        as_of: date | None = None,
    ) -> Tally:
        """Start judging one subject, given the date of each document that is to be read."""
        return Tally(self._program, self._strategy, unread, context, as_of)

    def priority(
        self,
        *,
        keyword_hits: Sequence[str],
        priority_hits: Sequence[str],
        is_recent: bool,
        embedding_sim: float,
    ) -> float:
        """Documents are read from the highest priority down."""
        scope = {
            "keyword_hits": list(keyword_hits),
            "priority_hits": list(priority_hits),
            "is_recent": is_recent,
            "embedding_sim": to_number(round(float(embedding_sim), 6)),
        }
        return float(self._strategy.value("priority_expr", scope) or 0)

    def wants_embeddings(self, *, keyword_matched: int, total_reviews: int) -> bool:
        scope = {"keyword_matched": range(keyword_matched), "total_reviews": total_reviews}
        return bool(self._strategy.value("use_embeddings_when", scope))


def _output_errors(seed: Seed) -> Iterable[Finding]:
    computed = {fold(step.name): step.name for step in seed.compute}
    for index, name in enumerate(seed.output):
        if fold(name) not in computed:
            message = f"No step computes {shown(name)}. {choices(name, computed.values())}"
            yield Finding("error", "unknown_name", f"output[{index}]", message)
