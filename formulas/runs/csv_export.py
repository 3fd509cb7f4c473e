"""A run's verdicts as CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Iterator

from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from formulas.models import Run, Verdict
from formulas.runs.evidence import evidence
from holistic.database.batches import batched

# A spreadsheet runs a cell that starts with one of these, even after white space.
FORMULA_MARKS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
# Without it, Excel reads the file as Windows-1252.
BYTE_ORDER_MARK = "\ufeff"
BATCH = 200
FACTS = ("possible_verdicts", "partial", "proven", "filtered_out", "unread", "error")


def csv_download(run: Run, verdicts: QuerySet[Verdict]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="run-{run.pk}-verdicts.csv"'}
    lines = _lines(run, verdicts)
    return StreamingHttpResponse(lines, content_type="text/csv; charset=utf-8", headers=headers)


def _lines(run: Run, verdicts: QuerySet[Verdict]) -> Iterator[str]:
    outputs = run.version.formula.output_names
    yield BYTE_ORDER_MARK + _line(["subject", "status", *outputs, *FACTS, "evidence"])
    for verdict in _each(verdicts):
        yield _line(
            [
                verdict.subject,
                verdict.status,
                *(verdict.output.get(name) for name in outputs),
                *(getattr(verdict, name) for name in FACTS),
                "\n".join(quote.quote for quote in evidence(verdict)),
            ]
        )


def _each(verdicts: QuerySet[Verdict]) -> Iterator[Verdict]:
    """Short queries, since each piece of a download may be asked for on another thread."""
    for pks in batched(list(verdicts.values_list("pk", flat=True)), BATCH):
        yield from list(verdicts.filter(pk__in=pks))


def _line(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, values))
    return line.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = " | ".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and value.lstrip().startswith(FORMULA_MARKS):
        return f"'{value}"
    return value
