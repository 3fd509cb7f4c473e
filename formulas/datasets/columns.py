"""Which column of a file is the text, which the subject, and which the date."""

from functools import cached_property

from pydantic import BaseModel

from holistic.tables import DateOrder, Row, Wanted, column_key
from holistic.tables.preview import Preview

NO_COLUMN = "-"
SUBJECTS = (
    *("subject", "member", "member_id", "member_name"),
    *("client", "patient", "athlete", "participant", "person"),
)
SHEET = "sheet"
"""The attribute that names a row's sheet, in a workbook of several."""
# Too unsure to use unless a person has seen the choice.
_LIKELY = {
    "text_column": ("text", "note", "notes", "message", "comment", "review", "entry"),
    "subject_column": (*SUBJECTS, "user_id", "user", "name", "who"),
    "date_column": ("date", "day", "created_at", "timestamp", "written"),
}
LIKELY_HEADER = Wanted({key for keys in _LIKELY.values() for key in keys}, lambda k: len(k) > 1)


class ColumnMapping(BaseModel):
    """Which column is which. A column that the caller names must exist."""

    text_column: str | None = None
    subject_column: str | None = None
    date_column: str | None = None
    date_order: DateOrder | None = None
    ignored_columns: str | None = None
    """Names, separated by commas."""

    @cached_property
    def text(self) -> str:
        return column_key(self.text_column or "text")

    @cached_property
    def date(self) -> str:
        return "" if self.date_column == NO_COLUMN else column_key(self.date_column or "date")

    @cached_property
    def subjects(self) -> tuple[str, ...]:
        if self.subject_column == NO_COLUMN:
            return ()
        return (column_key(self.subject_column),) if self.subject_column else SUBJECTS

    @property
    def ignored(self) -> list[str]:
        return [name for name in (self.ignored_columns or "").split(",") if name.strip()]

    def subject_in(self, row: Row) -> str:
        """The key of its subject's column, if it has one."""
        return next((key for key in self.subjects if key in row.cells), "")

    @property
    def wanted(self) -> Wanted:
        keys = {self.text, self.date, *self.subjects} - {""}
        return Wanted(keys, lambda found: self.text in found, every_column=True)

    @property
    def required(self) -> list[str]:
        named = (self.text_column or "text", self.subject_column, self.date_column)
        return [name for name in named if name and name != NO_COLUMN]


def with_sheet(row: Row) -> Row:
    if row.table.sheet:
        row.cells.setdefault(SHEET, row.table.sheet)
    return row


def likely_columns(preview: Preview) -> dict[str, str]:
    """The key for each option of a mapping. With no better sign, the text is the longest."""
    found = {
        option: next((key for key in keys if key in preview.names), NO_COLUMN)
        for option, keys in _LIKELY.items()
    }
    if found["text_column"] == NO_COLUMN:
        found["text_column"] = max(
            preview.names, key=lambda key: sum(len(row.cells.get(key, "")) for row in preview.rows)
        )
    return found
