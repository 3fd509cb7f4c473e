"""What an outline says, as data, and what that means for a set of rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from formulas.compiling.outline.number_ranges import NumberRange
from formulas.compiling.outline.words import is_blank

Value = str | bool
Fact = tuple[str, Value]


@dataclass(frozen=True)
class Term:
    """Something read from each document: one of `values`, or a flag when there are none."""

    name: str
    label: str
    description: str
    values: Mapping[str, str]
    line: int

    @cached_property
    def affirming(self) -> Value | None:
        """The value that the term's bare name stands for, where only one of them says yes."""
        values = [value for value in self.values if not is_blank(value)] if self.values else [True]
        return values[0] if len(values) == 1 else None


@dataclass(frozen=True)
class Row:
    facts: Mapping[str, Value]
    age: Fraction = Fraction(0)


@dataclass(frozen=True)
class Is:
    """A term has one of these values or, when `negated`, has none of them."""

    term: str
    values: tuple[Value, ...]
    line: int
    negated: bool = False


Match = tuple[Is, ...]


def matches(match: Match, row: Row) -> bool:
    return all((row.facts.get(test.term) in test.values) != test.negated for test in match)


@dataclass(frozen=True)
class Award:
    label: str
    fact: Fact
    points: Fraction
    only: Match
    line: int

    @property
    def is_modifier(self) -> bool:
        return self.fact[1] is True


@dataclass(frozen=True)
class Band:
    """Rows older than `start` years have this weight, until the next band starts."""

    start: Fraction
    includes_start: bool
    weight: Fraction
    line: int


@dataclass(frozen=True)
class ScoreTest:
    span: NumberRange
    text: str
    line: int


@dataclass(frozen=True)
class CountTest:
    span: NumberRange
    match: Match
    text: str
    line: int
    within_years: Fraction | None = None
    is_vague: bool = False
    # Parts of `match` that come from a general rule which may not be meant for this condition.
    doubtful: Match = ()

    @cached_property
    def _needs(self) -> frozenset[str]:
        return frozenset(test.term for test in self.match if not test.negated)

    def count(self, rows: Sequence[Row], terms: set[str]) -> int:
        """`terms` are those that any of the rows has, which rules most tests out at once."""
        if not self._needs <= terms:
            return 0
        recent = NumberRange(high=self.within_years)
        return sum(matches(self.match, row) and row.age in recent for row in rows)

    @cached_property
    def holds_for_none(self) -> bool:
        return 0 in self.span


Test = ScoreTest | CountTest


@dataclass(frozen=True)
class PolicyVerdict:
    """Applies when every test of any one of its `ways` holds."""

    label: str
    ways: tuple[tuple[Test, ...], ...]
    line: int

    @property
    def tests(self) -> list[Test]:
        return [test for way in self.ways for test in way]


@dataclass(frozen=True)
class Policy:
    title: str
    keywords: tuple[str, ...]
    terms: Mapping[str, Term]
    scope: Match
    start: Fraction
    awards: tuple[Award, ...]
    bands: tuple[Band, ...]
    verdicts: tuple[PolicyVerdict, ...]
    default: PolicyVerdict
    assumptions: tuple[str, ...]
    # Lines that seem to bear on the result but are not computed.
    open_lines: tuple[int, ...]

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(verdict.label for verdict in (*self.verdicts, self.default)))

    def tests(self) -> Iterator[Test]:
        return (test for verdict in self.verdicts for test in verdict.tests)

    def weight(self, age: Fraction) -> Fraction:
        for band in reversed(self.bands):
            if age > band.start or (band.includes_start and age == band.start):
                return band.weight
        return Fraction(1)

    @cached_property
    def _awards_by_fact(self) -> dict[Fact, list[Award]]:
        found: dict[Fact, list[Award]] = {}
        for award in self.awards:
            found.setdefault(award.fact, []).append(award)
        return found

    def awards_for(self, row: Row) -> list[Award]:
        return [
            award
            for fact in row.facts.items()
            for award in self._awards_by_fact.get(fact, ())
            if matches(award.only, row)
        ]

    def points(self, row: Row) -> Fraction:
        return self.weight(row.age) * sum(award.points for award in self.awards_for(row))

    def judge(self, rows: Sequence[Row]) -> tuple[Fraction, PolicyVerdict]:
        score = self.start + (sum(map(self.points, rows)) if self.awards else 0)
        terms = {term for row in rows for term in row.facts}

        def holds(test: Test) -> bool:
            if isinstance(test, ScoreTest):
                return score in test.span
            found = test.count(rows, terms)
            return found in test.span if found else test.holds_for_none

        applying = (v for v in self.verdicts for way in v.ways if all(map(holds, way)))
        return score, next(applying, self.default)
