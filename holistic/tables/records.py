"""JSON and JSON Lines: one object a row."""

import json
from collections.abc import Iterator
from typing import IO, Any

from holistic.tables.rows import Row, TableError, column_keys

MAX_JSON_CHARS = 100_000_000


def json_rows(text: IO[str]) -> Iterator[Row]:
    """A list of objects, an object that wraps one such list, or one object a line."""
    lines = (line for line in text if line.strip())
    first, second = next(lines, "").strip(), next(lines, "").strip()
    by_line = not first.startswith("[") and first.endswith("}") and bool(second)
    del first, second
    text.seek(0)
    if by_line:
        for number, line in enumerate(text, start=1):
            if line.strip():
                yield _row(number, _parse(line.rstrip(), first_line=number))
    else:
        for number, record in enumerate(_records(text), start=1):
            yield _row(number, record)


def _records(text: IO[str]) -> list[Any]:
    source = text.read(MAX_JSON_CHARS + 1)
    if len(source) > MAX_JSON_CHARS:
        raise TableError(f"A JSON file holds {MAX_JSON_CHARS:,} characters. Use JSON Lines.")
    whole = _parse(source, first_line=1)
    if isinstance(whole, list):
        return whole
    values = whole.values() if isinstance(whole, dict) else ()
    lists = [item for item in values if isinstance(item, list) and item and type(item[0]) is dict]
    return lists[0] if len(lists) == 1 else [whole]


def _parse(source: str, *, first_line: int) -> Any:
    try:
        # Numbers stay as they were written, like every other cell.
        return json.loads(source, parse_float=str, parse_int=str, parse_constant=_constant)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise TableError(f"Line {line} is not valid JSON: {error.msg}.") from error
    except RecursionError as error:
        raise TableError(f"The JSON from line {first_line} is nested too deeply.") from error


def _constant(word: str) -> str | None:
    """Data frames write an empty cell as NaN. Infinity is a value, for the caller to refuse."""
    return None if word == "NaN" else word


def _row(number: int, record: Any) -> Row:
    if not isinstance(record, dict):
        raise TableError(f"Row {number} is not a JSON object.")
    keys = column_keys(record, row=number)
    cells = {key: _text(value) for key, value in zip(keys, record.values(), strict=True) if key}
    try:
        "".join([*cells, *cells.values()]).encode()
    except UnicodeEncodeError as error:
        raise TableError(f"Row {number} holds half of a Unicode surrogate pair.") from error
    return Row(number, cells)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
