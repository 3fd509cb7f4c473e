"""JSON and JSON Lines: one object a row."""

import json
from collections.abc import Iterator
from typing import IO, Any

from holistic.tables.json_stream import JsonStream
from holistic.tables.left_out import LeftOut
from holistic.tables.rows import (
    MAX_COLUMNS,
    MAX_ROWS,
    Check,
    Row,
    Table,
    TableError,
    column_keys,
    too_many_rows,
    too_wide,
)


def json_rows(text: IO[str], left_out: LeftOut, check: Check) -> Iterator[Row]:
    """A list of objects, an object that wraps one such list, or one object a line."""
    table = Table()
    for number, record in _records(text, check):
        if not isinstance(record, dict):
            left_out.add_row(table.place(number), "it is not a JSON object")
            record = {}
        yield Row(number, _cells(number, record) if record else {}, table)


def _records(text: IO[str], check: Check) -> Iterator[tuple[int, Any]]:
    wrapped_at = _wrapped_list(JsonStream(text, check))
    stream = JsonStream(text, check)
    if wrapped_at is not None:
        for at, _ in enumerate(stream.keys()):
            if at == wrapped_at:
                yield from enumerate(stream.items(), start=1)
                return
            for _ in _parts(stream):
                pass
    elif stream.peek() == "[":
        yield from enumerate(stream.items(), start=1)
        if stream.peek():
            raise stream.fault("Extra data")
    else:
        yield from _by_line(stream)


def _wrapped_list(stream: JsonStream) -> int | None:
    """If the file is one object with one list of objects in it, the position of that list."""
    if stream.peek() != "{":
        return None
    lists, seen = [], 0
    for at, _ in enumerate(stream.keys()):
        if at == MAX_COLUMNS:
            raise too_wide(1)
        is_list = stream.peek() == "["
        for index, part in enumerate(_parts(stream)):
            if is_list and index == 0 and isinstance(part, dict):
                lists.append(at)
            if (seen := seen + is_list) > MAX_ROWS:
                raise too_many_rows()
    return lists[0] if len(lists) == 1 and not stream.peek() else None


def _parts(stream: JsonStream) -> Iterator[Any]:
    """The next value: a list item by item, and anything else whole."""
    return stream.items() if stream.peek() == "[" else iter([stream.value()])


def _by_line(stream: JsonStream) -> Iterator[tuple[int, Any]]:
    if not stream.peek():
        raise TableError("The file is empty.")
    number = 0
    while stream.peek():
        if stream.line == number:
            raise stream.fault("Extra data")
        number = stream.line
        yield number, stream.value()


def _cells(number: int, record: dict[str, Any]) -> dict[str, str]:
    pairs = zip(column_keys(record, row=number), record.values(), strict=True)
    try:
        return {key: _text(value) for key, value in pairs if key}
    except RecursionError:
        raise TableError(f"Row {number} is nested too deeply.") from None


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
