"""From a file to a dataset, in two passes: one finds every fault, and one stores."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import islice
from typing import IO
from unicodedata import normalize

from django.db import transaction
from pydantic import BaseModel

from formulas.datasets.saving import LeftOut, nobody, store_dataset
from formulas.models import Dataset, Document
from formulas.models.datasets import MAX_SUBJECT_CHARS, ONE_SUBJECT
from holistic.database.batches import Writing
from holistic.jobs.context import OnProgress
from holistic.tables import DateOrder, Row, TableError, column_key, read_dates, read_rows
from holistic.tables.rows import MAX_COLUMNS, quoted

MAX_FILE_BYTES = 500 * 1024**2
MAX_DOCUMENTS = 200_000
# Unicode normalisation can take time that grows with the square of the length.
MOST_NORMALIZED_CHARS = 1_000


class ColumnMapping(BaseModel):
    """Which column is which. A column that the caller names must exist."""

    text_column: str | None = None
    subject_column: str | None = None
    date_column: str | None = None
    date_order: DateOrder | None = None

    @property
    def keys(self) -> tuple[str, str, str]:
        return (
            column_key(self.text_column or "text"),
            column_key(self.subject_column or "subject"),
            column_key(self.date_column or "date"),
        )


@dataclass
class FileSummary:
    """What a first pass over the file found. Every fault is found before anything is stored."""

    columns: dict[str, None] = field(default_factory=dict)
    documents: int = 0
    skipped: int = 0
    dates: dict[str, datetime] = field(default_factory=dict)


def import_dataset(
    file: IO[bytes],
    *,
    name: str,
    mapping: ColumnMapping,
    file_name: str = "",
    writing: Writing = transaction.atomic,
    progress: OnProgress = lambda done, total: None,
    left_out: LeftOut = nobody,
) -> tuple[Dataset, int]:
    """Store a table's rows. Returns the dataset and how many rows had no text."""
    text, subject, day = mapping.keys
    summary, done = FileSummary(), 0

    def check() -> None:
        progress(done, max(summary.documents, 1))

    # A quote's offsets must hold in the caller's own copy of the text.
    read = partial(
        read_rows,
        file,
        expect=mapping.keys,
        name=file_name,
        verbatim=text,
        every_column=True,
        check=check,
    )
    _summarise(read(), mapping, summary, check)

    def documents() -> Iterator[Document]:
        nonlocal done
        for row in (row for row in read() if row.cells.get(text)):
            check()
            done += 1
            moment = summary.dates.get(row.cells.get(day, ""))
            attributes = {k: _typed(v) for k, v in row.cells.items() if v and k not in (text, day)}
            yield Document(
                row=row.number,
                text=row.cells[text],
                subject=_typed(row.cells.get(subject) or ONE_SUBJECT),
                date=moment.date() if moment else None,
                attributes=attributes,
            )

    columns = [key for key in summary.columns if key not in (text, day)]
    dataset = store_dataset(
        documents(), name=name, columns=columns, writing=writing, left_out=left_out
    )
    return dataset, summary.skipped


def _typed(cell: str) -> str:
    """Normalise a cell, so that names which look the same are equal."""
    composed = normalize("NFC", cell) if len(cell) <= MOST_NORMALIZED_CHARS else cell
    return composed.replace("\xa0", " ").replace("\u202f", " ")


def _summarise(
    rows: Iterable[Row], mapping: ColumnMapping, summary: FileSummary, check: Callable[[], None]
) -> None:
    text, subject, day = mapping.keys
    dates: dict[str, int] = {}
    unowned: list[int] = []
    for row in rows:
        check()
        summary.columns.update(dict.fromkeys(row.cells))
        if len(summary.columns) > MAX_COLUMNS:
            raise TableError(_too_large())
        if not row.cells.get(text):
            summary.skipped += 1
            continue
        summary.documents += 1
        if summary.documents > MAX_DOCUMENTS:
            raise TableError(_too_large())
        if len(row.cells.get(subject, "")) > MAX_SUBJECT_CHARS:
            raise TableError(
                f"Row {row.number}: a subject has {MAX_SUBJECT_CHARS} characters at most."
            )
        if not row.cells.get(subject):
            unowned.append(row.number)
        dates.setdefault(row.cells.get(day, ""), row.number)
    _require_columns(summary, mapping)
    if 0 < len(unowned) < summary.documents:
        raise TableError(f"Row {unowned[0]} has nothing in the column {quoted(subject)}.")
    cells = ((number, cell) for cell, number in dates.items())
    summary.dates = read_dates(cells, column=day, order=mapping.date_order, check=check)


def _too_large() -> str:
    return f"A dataset holds at most {MAX_DOCUMENTS:,} documents and {MAX_COLUMNS:,} columns."


def _require_columns(summary: FileSummary, mapping: ColumnMapping) -> None:
    named = [mapping.text_column or "text", mapping.subject_column, mapping.date_column]
    for name in filter(None, named):
        if summary.columns and column_key(name) not in summary.columns:
            found = ", ".join(map(quoted, islice(summary.columns, 20)))
            raise TableError(
                f"No column is named {quoted(name)}. The file has: {found}.", code="missing_column"
            )
    if not summary.documents:
        raise TableError(f"No row has any text in the column {quoted(mapping.keys[0])}.")
