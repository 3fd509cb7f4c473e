"""A seed's compiled steps, sorted by what they depend on."""

from collections.abc import Sequence
from functools import cached_property

from formulas.language.row_reader import RowReader
from formulas.language.schema import SeedField
from formulas.language.steps import Computation
from formulas.language.unread_bounds import UnreadBounds


class Program:
    def __init__(self, fields: Sequence[SeedField], steps: Sequence[Computation]) -> None:
        self.fields = fields
        self.steps = steps
        self.reader = RowReader(fields, steps)
        # Known before any row is read: lookups and constants.
        self.fixed: list[Computation] = []
        # Kept as running totals.
        self.sums: list[Computation] = []
        # Their terms read other totals, so they are added up afresh each time.
        self.late_sums: list[Computation] = []
        moving: set[str] = set()
        for step in steps:
            settled = moving.isdisjoint(step.uses)
            if step.per_row:
                (self.sums if settled else self.late_sums).append(step)
            elif settled:
                self.fixed.append(step)
                continue
            moving.add(step.name)
        self.shared_names = sorted({n for step in self.sums for n in step.uses} - self.reader.used)

    @cached_property
    def unread_bounds(self) -> UnreadBounds:
        return UnreadBounds(self.fields, self.sums, self.reader)
