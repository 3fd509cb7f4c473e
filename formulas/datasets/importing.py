"""From a file to a dataset, in two passes: one surveys the columns, and one stores."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from django.db import transaction

from formulas.datasets.columns import ColumnMapping, with_sheet
from formulas.datasets.saving import Erased, nobody, store_dataset
from formulas.datasets.spellings import respelled
from formulas.datasets.survey import Survey, is_blank, typed
from formulas.models import Dataset, Document
from formulas.models.datasets import MAX_SUBJECT_CHARS, ONE_SUBJECT
from holistic.database.batches import Writing
from holistic.jobs.context import OnProgress
from holistic.tables import LeftOut, Row, TableError, read_rows
from holistic.tables.dates import not_a_date
from holistic.tables.numbers import plain_number
from holistic.tables.rows import quoted

MAX_FILE_BYTES = 500 * 1024**2


@dataclass
class Report:
    left_out: LeftOut = field(default_factory=LeftOut)
    warnings: list[str] = field(default_factory=list)


def import_dataset(
    file: IO[bytes],
    *,
    name: str,
    mapping: ColumnMapping,
    file_name: str = "",
    writing: Writing = transaction.atomic,
    progress: OnProgress = lambda done, total: None,
    erased: Erased = nobody,
) -> tuple[Dataset, Report]:
    """Store the rows that can be read. A file with none is refused."""
    survey, report, done = Survey(), Report(), 0

    def check() -> None:
        progress(done, max(survey.documents, 1))

    def read(left_out: LeftOut) -> Iterator[Row]:
        # A quote's offsets must hold in the caller's own copy of the text.
        rows = read_rows(
            file, mapping.wanted, left_out, name=file_name, verbatim=mapping.text, check=check
        )
        return map(with_sheet, rows)

    survey.take(read(unread := LeftOut()), mapping, check)
    if not survey.documents:
        raise TableError(
            unread.explain(f"No row has any text in the column {quoted(mapping.text)}.")
        )
    with writing():
        is_erased = erased()
    spellings = respelled(survey.subjects, is_erased)
    report.warnings += survey.warnings
    if merged := len(set(spellings.values())):
        report.warnings.append(f"Subjects whose spellings were joined, as Ada and ada: {merged:,}.")

    def documents() -> Iterator[Document]:
        nonlocal done
        last = before = 0
        sheet = ""
        for row in read(report.left_out):
            # The numbers of a later sheet go on from those of the one before.
            before, sheet = before if row.table.sheet == sheet else last, row.table.sheet
            last = before + row.number
            if fault := _fault(row, mapping, survey):
                report.left_out.add_row(row.place, fault)
            else:
                done += 1
                yield _document(row, last, mapping, survey, spellings)
        if not done:
            raise TableError(report.left_out.explain("No row could be read."))

    columns = [key for key in survey.columns if key not in (mapping.text, mapping.date)]
    dataset = store_dataset(
        documents(),
        name=name,
        columns=columns,
        ignored=mapping.ignored,
        writing=writing,
        erased=erased,
    )
    return dataset, report


def _fault(row: Row, mapping: ColumnMapping, survey: Survey) -> str:
    subject, day = row.cells.get(mapping.subject_in(row), ""), row.cells.get(mapping.date, "")
    if not row.cells.get(mapping.text):
        return "it has no text"
    if survey.subjects and not subject:
        return "it has no subject"
    if len(subject) > MAX_SUBJECT_CHARS:
        return f"a subject has {MAX_SUBJECT_CHARS} characters at most"
    return "" if day in survey.dates or is_blank(day) else not_a_date(day)


def _document(
    row: Row, number: int, mapping: ColumnMapping, survey: Survey, spellings: dict[str, str]
) -> Document:
    attributes = {}
    for key, cell in row.cells.items():
        if cell and key not in (mapping.text, mapping.date):
            mark = survey.decimal_marks.get(key)
            attributes[key] = (mark and plain_number(cell, mark)) or typed(cell)
    subject = ONE_SUBJECT
    if written := attributes.get(key := mapping.subject_in(row)):
        subject = attributes[key] = spellings.get(written, written)
    moment = survey.dates.get(row.cells.get(mapping.date, ""))
    return Document(
        row=number,
        text=row.cells[mapping.text],
        subject=subject,
        date=moment.date() if moment else None,
        attributes=attributes,
    )
