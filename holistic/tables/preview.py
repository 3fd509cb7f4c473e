"""The first rows of a file, for a person who is to say which column is which."""

import time
from dataclasses import dataclass
from itertools import islice
from typing import IO

from holistic.tables.header_row import Wanted
from holistic.tables.left_out import LeftOut
from holistic.tables.reader import read_rows
from holistic.tables.rows import Row, TableError

ROWS = 5
SECONDS = 10


@dataclass(frozen=True)
class Preview:
    names: dict[str, str]
    """By key, as the file spells them."""
    rows: list[Row]


def preview_of(file: IO[bytes], wanted: Wanted, *, name: str = "") -> Preview:
    deadline = time.monotonic() + SECONDS

    def check() -> None:
        if time.monotonic() > deadline:
            raise TableError("The file is too large to show its first rows.")

    found = read_rows(file, wanted._replace(may_guess=True), LeftOut(), name=name, check=check)
    rows = list(islice(found, ROWS))
    if not rows:
        raise TableError("The file has no rows below its header.")
    return Preview({key: row.table.names.get(key, key) for row in rows for key in row.cells}, rows)
