"""Showing the first rows of a chosen file, with a list for saying which column is which.

A file input with `data-preview` sends its file here, and `columns.js` puts the answer in the form.
Nothing is stored until the form itself is sent.
"""

from dataclasses import dataclass
from itertools import islice
from typing import IO

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from holistic.errors import Invalid
from holistic.tables.preview import Preview

MAX_PREVIEW_BYTES = 50 << 20
SHOWN_COLUMNS = 60


@dataclass(frozen=True)
class ColumnChoice:
    field: str
    label: str
    chosen: str = ""
    other: tuple[str, str] | None = None
    """The value and label of an answer that is no column."""


def chosen_file(request: HttpRequest) -> tuple[IO[bytes], str]:
    file = request.FILES.get("file")
    if file is None or file.file is None or not file.size:
        raise Invalid({"file": "Choose a file that is not empty."})
    return file.file, file.name or ""


def column_choices(
    request: HttpRequest, preview: Preview, choices: list[ColumnChoice], first: list[str]
) -> HttpResponse:
    """The columns in `first` lead, since an export may have dozens."""
    ordered = dict.fromkeys(key for key in (*first, *preview.names) if key in preview.names)
    keys = list(islice(ordered, SHOWN_COLUMNS))
    context = {
        "choices": choices,
        "names": list(preview.names.items()),
        "shown": [preview.names[key] for key in keys],
        "rows": [[row.cells.get(key, "") for key in keys] for row in preview.rows],
    }
    return render(request, "staff/column_choices.html", context)
