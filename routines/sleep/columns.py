"""Finds a table's layout, and which of its columns hold what."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, replace
from functools import cached_property

from holistic.tables import DateOrder, Wanted, column_key
from routines.sleep.layouts import INSIDE, LAYOUTS, PLAIN, RAGGED, DateMeans, ExportLayout


@dataclass(frozen=True)
class SleepColumns:
    """What the person who uploads a file says of it. It overrides the layout."""

    start_column: str | None = None
    end_column: str | None = None
    asleep_column: str | None = None
    date_column: str | None = None
    date_means: DateMeans | None = None
    date_order: DateOrder | None = None

    @cached_property
    def layouts(self) -> list[ExportLayout]:
        return [self._applied_to(layout) for layout in LAYOUTS]

    @cached_property
    def wanted(self) -> Wanted:
        keys = {key for each in self.layouts for key in (*each.marks, *each.start, *each.end)}
        return Wanted(keys, self.layout_of, ragged=RAGGED)

    @property
    def named(self) -> list[str]:
        names = (self.start_column, self.end_column, self.asleep_column, self.date_column)
        return [name for name in names if name]

    def layout_of(self, keys: Set[str]) -> ExportLayout | None:
        for layout in self.layouts:
            is_marked = not layout.marks or not keys.isdisjoint(layout.marks)
            has_times = first_of(layout.start, keys) and first_of(layout.end, keys)
            if is_marked and (has_times or layout.nap_list in keys):
                return layout
        return None

    def _applied_to(self, layout: ExportLayout) -> ExportLayout:
        def chosen(name: str | None, usual: tuple[str, ...]) -> tuple[str, ...]:
            return (column_key(name),) if name else usual

        units = {**PLAIN.asleep, **layout.asleep}
        asleep = chosen(self.asleep_column, (*layout.asleep, *PLAIN.asleep))
        return replace(
            layout,
            start=chosen(self.start_column, layout.start),
            end=chosen(self.end_column, layout.end),
            asleep={key: units.get(key) for key in asleep},
            date=chosen(self.date_column, layout.date),
            date_means=self.date_means or layout.date_means,
            date_order=self.date_order or layout.date_order,
        )


def first_of(names: Iterable[str], keys: Set[str]) -> str:
    return next((name for name in names if name.partition(INSIDE)[0] in keys), "")
