"""Tables as people save them: CSV, XLSX, JSON and JSON Lines. Imports no Django."""

from holistic.tables.dates import DateOrder, has_time_of_day, read_dates
from holistic.tables.header_row import Wanted
from holistic.tables.left_out import LeftOut
from holistic.tables.reader import read_rows
from holistic.tables.rows import Row, TableError, column_key

__all__ = [
    "DateOrder",
    "LeftOut",
    "Row",
    "TableError",
    "Wanted",
    "column_key",
    "has_time_of_day",
    "read_dates",
    "read_rows",
]
