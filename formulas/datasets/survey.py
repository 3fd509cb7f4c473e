"""The first pass over a file: what only a whole column can show."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from unicodedata import normalize

from formulas.datasets.columns import ColumnMapping
from formulas.models.datasets import MAX_SUBJECT_CHARS
from holistic.tables import Row, TableError, column_key, read_dates
from holistic.tables.dates import MAX_DATE_CHARS
from holistic.tables.header_row import MissingColumn
from holistic.tables.numbers import NumberColumn, shared_mark
from holistic.tables.rows import MAX_COLUMNS, NO_VALUE, Check, quoted

MAX_DOCUMENTS = 200_000
# Unicode normalisation can take time that grows with the square of the length.
MOST_NORMALIZED_CHARS = 1_000


@dataclass
class Survey:
    columns: dict[str, None] = field(default_factory=dict)
    documents: int = 0
    subjects: Counter[str] = field(default_factory=Counter)
    dates: dict[str, datetime] = field(default_factory=dict)
    decimal_marks: dict[str, str] = field(default_factory=dict)
    """For each column of numbers."""
    warnings: list[str] = field(default_factory=list)

    def take(self, rows: Iterable[Row], mapping: ColumnMapping, check: Check) -> None:
        dates: dict[str, int] = {}
        numbers: dict[str, NumberColumn] = defaultdict(NumberColumn)
        likelier = "."
        for row in rows:
            self.columns.update(dict.fromkeys(row.cells))
            self.documents += bool(row.cells.get(mapping.text))
            if len(self.columns) > MAX_COLUMNS or self.documents > MAX_DOCUMENTS:
                most = f"{MAX_DOCUMENTS:,} documents and {MAX_COLUMNS:,} columns"
                raise TableError(f"A dataset holds at most {most}.")
            if not row.cells.get(mapping.text):
                continue
            subject, likelier = mapping.subject_in(row), row.table.decimal_mark
            if name := row.cells.get(subject):
                self.subjects[typed(name[: MAX_SUBJECT_CHARS + 1])] += 1
            dates.setdefault(row.cells.get(mapping.date, "")[: MAX_DATE_CHARS + 1], row.number)
            for key, cell in row.cells.items():
                if key not in (mapping.text, mapping.date, subject) and not is_blank(cell):
                    numbers[key].see(cell)
        self._require_columns(mapping)
        cells = ((number, cell) for cell, number in dates.items())
        self.dates = read_dates(cells, column=mapping.date, order=mapping.date_order, check=check)
        self._settle(numbers, likelier)

    def _settle(self, numbers: dict[str, NumberColumn], likelier: str) -> None:
        shared = shared_mark(numbers.values())
        for key, column in numbers.items():
            if column.numbers <= column.others:
                continue
            mark = self.decimal_marks[key] = column.mark or shared or likelier
            is_plain = mark == "." and "." in column.in_doubt
            if column.in_doubt and not (column.mark or shared or is_plain):
                self.warnings.append(
                    f"Nothing shows which mark is the decimal one in the column {quoted(key)}, "
                    f"so {quoted(mark)} was taken for it."
                )

    def _require_columns(self, mapping: ColumnMapping) -> None:
        for name in mapping.required:
            if self.columns and column_key(name) not in self.columns:
                found = ", ".join(map(quoted, islice(self.columns, 20)))
                raise MissingColumn(quoted(name), f"The file has: {found}.")


def is_blank(cell: str) -> bool:
    return cell[:9].casefold() in NO_VALUE


def typed(cell: str) -> str:
    """Normalise a cell, so that names which look the same are equal."""
    composed = normalize("NFC", cell) if len(cell) <= MOST_NORMALIZED_CHARS else cell
    return composed.replace("\xa0", " ").replace("\u202f", " ")
