"""The first rows of a sleep file, and which of its columns would be read."""

from django.http import HttpRequest, HttpResponse

from holistic.staff.column_choices import ColumnChoice, chosen_file, column_choices
from holistic.tables.preview import preview_of
from routines.sleep.columns import SleepColumns, first_of
from routines.sleep.formats import is_table
from routines.sleep.layouts import PLAIN
from routines.sleep.row_times import clock_in


def first_rows(request: HttpRequest) -> HttpResponse:
    file, name = chosen_file(request)
    if not is_table(file):
        return HttpResponse()
    columns = SleepColumns()
    preview = preview_of(file, columns.wanted, name=name)
    keys = preview.names.keys()
    layout = columns.layout_of(keys) or PLAIN
    start, end, asleep, date = (
        first_of(names, keys) for names in (layout.start, layout.end, layout.asleep, layout.date)
    )

    def choice(field: str, label: str, found: str, otherwise: str) -> ColumnChoice:
        """What was found is sent as no choice, so that the maker's units and zone still hold."""
        shown = f"{preview.names[found]} (found)" if found in keys else otherwise
        return ColumnChoice(field, label, other=("", shown))

    is_worked_out = first_of((*layout.stages, *layout.awake, *layout.stage), keys)
    choices = [
        choice("start_column", "Fell asleep", start, "Choose a column"),
        choice("end_column", "Woke", end, "Choose a column"),
        choice("asleep_column", "Time asleep", asleep, "Worked out" if is_worked_out else "None"),
    ]
    if not start or any(clock_in(row.cells.get(start, "")) for row in preview.rows):
        choices.append(choice("date_column", "Date, if the times have none", date, "None"))
    return column_choices(request, preview, choices, first=[start, end, asleep])
