"""Whatever a file holds, little of it is in memory, and a cancel is noticed as it is read."""

import io
import json
import tracemalloc
from itertools import count

import pytest

from benchmarks.harness.bad_files import (
    CELLS,
    HEADER,
    empty_objects_json,
    far_cells_xlsx,
    wide_row_xlsx,
    xlsx,
)
from holistic.tables import (
    LeftOut,
    TableError,
    Wanted,
    json_stream,
    read_dates,
    read_rows,
    xlsx_parts,
)

MB = 2**20


class Cancelled(BaseException):
    pass


def cancel_at(call):
    calls = count(1)

    def check():
        if next(calls) == call:
            raise Cancelled

    return check


def read(content, **options):
    return list(read_rows(io.BytesIO(content), Wanted({"text"}), LeftOut(), **options))


@pytest.fixture
def peak():
    read(far_cells_xlsx(1))  # The imports are not the file's cost.

    def megabytes(work):
        tracemalloc.start()
        try:
            work()
            return tracemalloc.get_traced_memory()[1] / MB
        finally:
            tracemalloc.stop()

    return megabytes


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (wide_row_xlsx, "Row 2 has more than 1,000 columns"),
        (lambda: xlsx(f'{HEADER}<row><c t="str"><v>{"x" * 16 * MB}</v></c></row>'), "Row 2 is too"),
        (lambda: xlsx(f'{HEADER}<row a="{"x" * 16 * MB}"/>'), "an element of over 1 MB"),
        (lambda: b"text\n" + b"," * 16 * MB, "Row 2 is too long"),
        (lambda: b"text\n" + b'"%s\n",' % (b"x" * 1000) * 16_000, "Row 2 is too long"),
        (lambda: b'[{"text": "' + b"x" * 16 * MB + b'"}]', "from line 1 is too long"),
        (lambda: b'{"text": "a"}\n{"text": "' + b"x" * 16 * MB, "from line 2 is too long"),
        (lambda: b'[{"text": [' + b"null," * 6 * MB + b"0]}]", "from line 1 is too long"),
        (lambda: b"{" + b'"a": 1,' * 4 * MB + b'"b": 1}', "more than 1,000 columns"),
        (lambda: b'{"a":' * 6 * MB, "nested too deeply"),
    ],
)
def test_something_endless_is_refused_without_being_held(peak, make, message):
    content = make()

    def refuse():
        with pytest.raises(TableError, match=message):
            read(content)

    assert peak(refuse) < 15


@pytest.mark.parametrize(
    ("make", "rows"),
    [
        (far_cells_xlsx, 1_000),
        (lambda: xlsx(f"{HEADER}<row>{CELLS}</row>", strings="<si><t>ab</t></si>" * MB), 1),
        (lambda: b"[" + b" " * 16 * MB + b'{"text": "a"}]', 1),
        (lambda: b'{"text": "a"}' + b"\n" * 16 * MB, 1),
    ],
)
def test_what_is_empty_or_unused_is_not_held(peak, make, rows):
    content, found = make(), []
    assert peak(lambda: found.extend(read(content))) < 15
    assert len(found) == rows


@pytest.mark.parametrize(
    "make",
    [
        lambda: empty_objects_json(6),
        lambda: b'{"rows": ' + empty_objects_json(6) + b"}",
        lambda: b"{}\n" * 100_000,
        lambda: b"[" + b" " * 20 * MB + b"]",
        lambda: b"text\n" + b"\n" * 100_000,
        lambda: xlsx(HEADER + "<row/>" * 9_000),
        lambda: xlsx(HEADER + " " * 50_000),
        lambda: xlsx(HEADER, styles=f"<cellXfs>{'<xf/>' * 9_000}</cellXfs>"),
        lambda: xlsx('<row><c t="s"><v>999999</v></c></row>', strings="<si/>" * 9_000),
    ],
)
def test_a_cancel_stops_a_reader_that_has_found_no_row(monkeypatch, make):
    monkeypatch.setattr(xlsx_parts, "CHUNK_BYTES", 1_000)
    with pytest.raises(Cancelled):
        read(make(), check=cancel_at(30))


def test_a_cancel_stops_the_reading_of_dates():
    cells = [(day, f"{day} March 2026") for day in range(1, 31)]
    with pytest.raises(Cancelled):
        read_dates(cells, column="day", check=cancel_at(45))


@pytest.mark.parametrize("step", [1, 7, 50])
def test_json_is_the_same_wherever_the_window_falls(monkeypatch, step):
    monkeypatch.setattr(json_stream, "_READ_CHARS", step)
    monkeypatch.setattr(json_stream, "_AHEAD_CHARS", 80)
    records = [{"text": f'é"{n}', "n": n * 1001} for n in range(40)]
    cells = [{"text": record["text"], "n": str(record["n"])} for record in records]
    wrapped = {"ids": list(range(90)), "rows": records, "more": None}
    for whole in (records, wrapped):
        assert [row.cells for row in read(json.dumps(whole, indent=2).encode())] == cells
    lines = read("\n\n".join(map(json.dumps, records)).encode())
    assert [(row.number, row.cells) for row in lines] == list(zip(count(1, 2), cells))
