"""A day is addressed by member and date, so that one with no plan has a page too."""

from datetime import date

from django.urls import register_converter

from holistic.staff.views import staff_path
from routines.admin.day_editor import actions, pages, week

VIEW = ["routines.view_plan"]
ADD = [*VIEW, "routines.add_plan"]
CHANGE = [*VIEW, "routines.change_plan"]
DAY = "day/<int:member_id>/<plan_date:day>/"


class DateConverter:
    regex = r"\d{4}-\d\d-\d\d"

    def to_python(self, text: str) -> date:
        day = date.fromisoformat(text)
        if not 1900 < day.year < 3000:
            raise ValueError("That year is out of range.")
        return day

    def to_url(self, day: date | str) -> str:
        return str(day)


register_converter(DateConverter, "plan_date")

urlpatterns = [
    staff_path(DAY, pages.editor, name="routines_day", get=VIEW),
    staff_path(f"{DAY}week/", week.page, name="routines_week", get=VIEW),
    staff_path(f"{DAY}week/state/", week.state, name="routines_week_state", get=VIEW),
    staff_path(f"{DAY}week/plan/", week.plan, name="routines_week_plan", post=ADD),
    staff_path(f"{DAY}week/move/", week.move, name="routines_week_move", post=CHANGE),
    staff_path(f"{DAY}print/", pages.printout, name="routines_print", get=VIEW),
    staff_path(f"{DAY}state/", pages.state, name="routines_day_state", get=VIEW),
    staff_path(f"{DAY}history/", pages.history, name="routines_day_history", get=VIEW),
    staff_path(f"{DAY}catalogue/", pages.catalogue, name="routines_day_catalogue", get=VIEW),
    staff_path(f"{DAY}edit/", actions.edit, name="routines_day_edit", post=CHANGE),
    staff_path(f"{DAY}replan/", actions.replan, name="routines_day_replan", post=CHANGE),
    staff_path(f"{DAY}plan/", actions.plan_day, name="routines_day_plan", post=ADD),
]
