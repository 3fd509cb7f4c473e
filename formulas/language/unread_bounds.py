"""How far one unread document could move a seed's sums."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from datetime import date
from fractions import Fraction
from functools import lru_cache
from itertools import product

from formulas.language.bounds import (
    ANYTHING,
    EITHER,
    Bounds,
    Interval,
    exactly,
    interval_of,
    weighted,
)
from formulas.language.bounds_evaluation import BoundsEvaluator
from formulas.language.row_reader import RowReader, required
from formulas.language.schema import SeedField
from formulas.language.steps import Computation
from formulas.language.tree import cut_points, names_in, position_among
from formulas.language.values import AGE_YEARS, REVIEW_DATE, Number, age_in_years

MAX_ROW_KINDS = 256
AGE_SLICES_A_YEAR = 4

Known = tuple[tuple[str, Bounds], ...]


def field_bounds(field: SeedField) -> Bounds:
    if field.type in ("enum", "bool"):
        return frozenset({None, *(field.values if field.type == "enum" else EITHER)})
    return ANYTHING if field.type == "string" else Interval(-math.inf, math.inf, null=True)


class UnreadBounds:
    """Shared by all of a seed's subjects, since most of them ask the same questions."""

    def __init__(
        self, fields: Sequence[SeedField], sums: Sequence[Computation], reader: RowReader
    ) -> None:
        self._sums = sums
        self._reader = reader
        self._date_cuts = cut_points((step.tree for step in sums), REVIEW_DATE)
        self._open = {field.name: field_bounds(field) for field in fields}
        self._split = self._fields_to_split()
        self._stand_ins: dict[Hashable, Known] = {}
        self.band = lru_cache(maxsize=16_384)(self._band)
        self.interval = lru_cache(maxsize=4_096)(self._interval)
        self._row_kinds = lru_cache(maxsize=1_024)(self._list_row_kinds)

    def _fields_to_split(self) -> dict[str, list[Bounds]]:
        """A field that is read twice ties two terms together, so try its values one by one."""
        mentions = Counter(name for step in self._sums for name in names_in(step.tree))
        split, kinds = {}, 1
        for name, count in mentions.most_common():
            values = self._open.get(name)
            if count > 1 and isinstance(values, frozenset) and kinds * len(values) <= MAX_ROW_KINDS:
                split[name] = [exactly(value) for value in values]
                kinds *= len(values)
        return split

    def _band(self, day: date | None, as_of: date | None) -> Hashable:
        """A key shared by the dates that could move the sums equally far."""
        if day is None:
            key: Hashable = None
            age = when = exactly(None)
        else:
            age_key, age = self._age_band(day, as_of)
            cuts = self._date_cuts
            when = ANYTHING if cuts is None else exactly(day)
            key = age_key, None if cuts is None else position_among(cuts, day)
        self._stand_ins.setdefault(key, ((AGE_YEARS, age), (REVIEW_DATE, when)))
        return key

    def _age_band(self, day: date, as_of: date | None) -> tuple[Hashable, Bounds]:
        if AGE_YEARS not in self._reader.used:
            return None, ANYTHING
        age = age_in_years(day, required(as_of))
        if self._reader.age_cuts is not None:
            return position_among(self._reader.age_cuts, age), exactly(age)
        part = math.floor(age * AGE_SLICES_A_YEAR)
        return part, Interval(
            Fraction(part, AGE_SLICES_A_YEAR), Fraction(part + 1, AGE_SLICES_A_YEAR)
        )

    def _interval(
        self, weights: tuple[tuple[str, Number], ...], band: Hashable, known: Known
    ) -> Interval:
        """The least and most that one document adds to a weighted total of the sums."""
        intervals = [
            weighted((weight, kind[name]) for name, weight in weights)
            for kind in self._row_kinds(band, known)
        ]
        # The document may be irrelevant, so it can always add zero.
        return Interval(min(0, *(s.low for s in intervals)), max(0, *(s.high for s in intervals)))

    def _list_row_kinds(self, band: Hashable, known: Known) -> list[Mapping[str, Interval]]:
        scope = self._open | dict(known) | dict(self._stand_ins[band])
        kinds = set()
        for values in product(*self._split.values()):
            evaluator = BoundsEvaluator(scope | dict(zip(self._split, values, strict=True)))
            kinds.add(tuple(interval_of(evaluator.bounds(step.tree)) for step in self._sums))
        names = [step.name for step in self._sums]
        return [dict(zip(names, kind, strict=True)) for kind in kinds]
