"""A policy as plain data, and what it means for a set of rows.

The outline's reader fills it, `writer.write_seed` turns it into a seed, and the agenda check
judges probes by it. A `line` is where the agenda says so, or 0 if that is not known.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from formulas.compiling.policy.number_ranges import NumberRange
from formulas.compiling.policy.words import is_blank

Value = str | bool
Fact = tuple[str, Value]


@dataclass(frozen=True)
class Term:
    """Something read from each document: one of `values`, or a flag when there are none."""

    name: str
    label: str
    description: str
    values: Mapping[str, str]
    line: int = 0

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
    """A term has one of these values or, when `negated`, has none of them. A flag's is True."""

    term: str
    values: tuple[Value, ...] = (True,)
    line: int = field(default=0, compare=False)
    negated: bool = False

    def holds(self, row: Row) -> bool:
        return (row.facts.get(self.term) in self.values) != self.negated


@dataclass(frozen=True)
class Aged:
    """The row's age in years is in this range. It never holds for an undated row."""

    span: NumberRange
    line: int = field(default=0, compare=False)

    def holds(self, row: Row) -> bool:
        return row.age in self.span


@dataclass(frozen=True)
class Not:
    """Not every clause of `match` holds."""

    match: "Match"
    line: int = field(default=0, compare=False)

    def holds(self, row: Row) -> bool:
        return not matches(self.match, row)


Clause = Is | Aged | Not
# Every clause holds.
Match = tuple[Clause, ...]


def matches(match: Match, row: Row) -> bool:
    return all(clause.holds(row) for clause in match)


def negation(match: Match, line: int = 0) -> Match:
    """No match is no exception, and so is its negation."""
    match match:
        case ():
            return ()
        case (Is() as only,):
            return (Is(only.term, only.values, line, not only.negated),)
        case (Not() as only,):
            return only.match
    return (Not(match, line),)


def any_of(choices: Sequence[Match], line: int = 0) -> Match:
    return negation(tuple(clause for each in choices for clause in negation(each, line)), line)


def or_undated(match: Match) -> Match:
    """For a rule of what counts: an undated document is not known to be too old."""
    return tuple(
        Not((Aged(c.span.outside[0], c.line),), c.line)
        if isinstance(c, Aged) and c.span.low is None
        else c
        for c in match
    )


def leaves(match: Match) -> Iterator[Is | Aged]:
    for clause in match:
        yield from leaves(clause.match) if isinstance(clause, Not) else [clause]


def terms_of(match: Match) -> set[str]:
    return {leaf.term for leaf in leaves(match) if isinstance(leaf, Is)}


@dataclass(frozen=True)
class Award:
    """Points for each row that has `fact` and passes `only`. A deduction's are negative."""

    label: str
    fact: Fact
    points: Fraction
    only: Match = ()
    line: int = 0
    # Whether a plain list of points defined its flag. A row with such a flag is an incident.
    is_base: bool = False

    @property
    def is_modifier(self) -> bool:
        return self.fact[1] is True


@dataclass(frozen=True)
class ScoreTest:
    span: NumberRange
    text: str = ""
    line: int = 0


@dataclass(frozen=True)
class CountTest:
    """The number of rows that pass `match` is in `span`."""

    span: NumberRange
    match: Match
    text: str = ""
    line: int = 0
    # The number stands for a word such as "several".
    is_vague: bool = False

    @cached_property
    def needs(self) -> frozenset[str]:
        return frozenset(c.term for c in self.match if isinstance(c, Is) and not c.negated)


Test = ScoreTest | CountTest


@dataclass(frozen=True)
class Band:
    """Rows older than `start` years have this weight, until the next band starts."""

    start: Fraction
    includes_start: bool
    weight: Fraction
    line: int = 0
    # Rows that pass this keep their full points.
    spared: Match = ()
    # When this holds, the band's rows score nothing.
    dropped_if: CountTest | None = None


@dataclass(frozen=True)
class PolicyVerdict:
    """Applies when every test of any one of its `ways` holds."""

    label: str
    ways: tuple[tuple[Test, ...], ...] = ()
    line: int = 0

    @property
    def tests(self) -> list[Test]:
        return [test for way in self.ways for test in way]


@dataclass(frozen=True)
class Policy:
    title: str
    terms: Mapping[str, Term]
    # The first that applies is given, or else the default.
    verdicts: tuple[PolicyVerdict, ...]
    default: PolicyVerdict
    keywords: tuple[str, ...] = ()
    # A row that fails this scores nothing, and is in no count.
    scope: Match = ()
    awards: tuple[Award, ...] = ()
    start: Fraction = Fraction(0)
    # The score is brought into this range at the end.
    limits: NumberRange = field(default_factory=NumberRange)
    # From age 0 upwards.
    bands: tuple[Band, ...] = ()

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(verdict.label for verdict in (*self.verdicts, self.default)))

    def tests(self) -> Iterator[Test]:
        return (test for verdict in self.verdicts for test in verdict.tests)

    def counts(self) -> list[CountTest]:
        tests = [*(band.dropped_if for band in self.bands), *self.tests()]
        return [test for test in tests if isinstance(test, CountTest)]

    def clauses(self) -> Match:
        """Everything that the policy asks of a row, but for the facts that earn points."""
        asked = [self.scope, *(award.only for award in self.awards)]
        asked += [*(band.spared for band in self.bands), *(test.match for test in self.counts())]
        return tuple(dict.fromkeys(clause for match in asked for clause in match))

    def band(self, age: Fraction) -> Band | None:
        begun = (
            b for b in self.bands[::-1] if age > b.start or (b.includes_start and age == b.start)
        )
        return next(begun, None)

    def weight(self, row: Row) -> Fraction:
        band = self.band(row.age)
        return (
            band.weight if band and not (band.spared and matches(band.spared, row)) else Fraction(1)
        )

    @cached_property
    def _awards_by_fact(self) -> dict[Fact, list[Award]]:
        found: dict[Fact, list[Award]] = {}
        for award in self.awards:
            found.setdefault(award.fact, []).append(award)
        return found

    def awards_for(self, row: Row) -> list[Award]:
        earned = (a for fact in row.facts.items() for a in self._awards_by_fact.get(fact, ()))
        return [award for award in earned if matches(self.scope + award.only, row)]

    def points(self, row: Row) -> Fraction:
        return self.weight(row) * sum(award.points for award in self.awards_for(row))

    def score(self, rows: Sequence[Row]) -> Fraction:
        dropped = [b for b in self.bands if b.dropped_if and self._holds(b.dropped_if, rows)]
        kept = [row for row in rows if self.band(row.age) not in dropped] if dropped else rows
        score = self.start + (sum(map(self.points, kept)) if self.awards else 0)
        score = score if self.limits.low is None else max(score, self.limits.low)
        return score if self.limits.high is None else min(score, self.limits.high)

    def _holds(self, test: CountTest, rows: Sequence[Row]) -> bool:
        return sum(matches(test.match + self.scope, row) for row in rows) in test.span

    def judge(self, rows: Sequence[Row]) -> tuple[Fraction, PolicyVerdict]:
        score = self.score(rows)
        terms = {term for row in rows for term in row.facts}

        def holds(test: Test) -> bool:
            if isinstance(test, ScoreTest):
                return score in test.span
            return self._holds(test, rows if test.needs <= terms else ())

        applying = (v for v in self.verdicts for way in v.ways if all(map(holds, way)))
        return score, next(applying, self.default)
