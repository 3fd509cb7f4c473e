"""A file of several days: which to import, and the date of each."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import count

from holistic.errors import Invalid, TooLarge
from holistic.tables import LeftOut
from routines.common.weekdays import weekday_named
from routines.plan_import.choose_date import day_in_file
from routines.plan_import.day_picker import DayInFile
from routines.plan_import.find_dates import Certainty, FoundDate, is_on
from routines.plan_import.labels import day_named
from routines.plan_import.parsed_plan import ParsedPlan, Unreadable

MAX_DAYS = 62


@dataclass(frozen=True)
class DatedPlan:
    day: date
    plan: ParsedPlan
    warnings: list[str]


@dataclass(frozen=True)
class SeveralDays:
    days: list[DayInFile]
    read: Callable[[int], ParsedPlan]
    left_out: LeftOut

    def plans(self, named: date | None, today: date) -> list[DatedPlan]:
        """All of them, unless they have dates and the caller `named` one."""
        if named and any(map(_is_dated, self.days)):
            return [self._only(named)]
        if len(self.days) > MAX_DAYS:
            raise TooLarge(
                f"The file has {len(self.days):,} days, and one import takes {MAX_DAYS}. Split it."
            )
        found: dict[date, DatedPlan] = {}
        for position, plan in self._readable():
            try:
                day, warnings = self._date(position, plan, named, today, found)
            except Invalid as error:
                self.left_out.add(self._name(position), error.errors["date"][0])
                continue
            if day in found:
                self.left_out.add(self._name(position), f"an earlier part is for {day} too")
            else:
                found[day] = DatedPlan(day, plan, warnings)
        if not found:
            refusal = self.left_out.explain("None of the file's days could be read.")
            raise Invalid({"file": refusal}, code="unreadable_plan")
        return sorted(found.values(), key=lambda each: each.day)

    def _only(self, named: date) -> DatedPlan:
        chosen = next((at for at, day in enumerate(self.days) if is_on(day.dates, named)), 0)
        for position in range(len(self.days)):
            if position != chosen:
                self.left_out.add(self._name(position), f"the upload asked only for {named}")
        try:
            return DatedPlan(named, self.read(chosen), [])
        except Unreadable as error:
            refusal = f"{self._name(chosen)} could not be read as a plan: {error}."
            raise Invalid({"file": refusal}, code="unreadable_plan") from None

    def _readable(self) -> Iterator[tuple[int, ParsedPlan]]:
        for position in range(len(self.days)):
            try:
                yield position, self.read(position)
            except Unreadable as error:
                self.left_out.add(self._name(position), str(error))

    def _name(self, position: int) -> str:
        name = self.days[position].name
        return f"“{name}”" if name else f"Day {position + 1}"

    def _date(
        self,
        position: int,
        plan: ParsedPlan,
        named: date | None,
        today: date,
        taken: dict[date, DatedPlan],
    ) -> tuple[date, list[str]]:
        own = self.days[position]
        if _is_dated(own):
            day, warnings = day_in_file(self._in_the_files_order(own, today), today)
            return day or today, warnings
        first = named
        with suppress(Invalid):
            first = first or day_in_file(plan.all_dates(), today)[0]
        first, name = first or today, day_named(own.name)
        if first not in taken and not named and _has_dated_tasks(plan):
            return first, []
        if (weekday := weekday_named(name)) is not None:
            first += timedelta((weekday - first.weekday()) % 7)
            day = next(d for d in (first + timedelta(weeks=n) for n in count()) if d not in taken)
        else:
            day = first + timedelta(_number(own, position) - _number(self.days[0], 0))
        return day, [f"{self._name(position)} has no date, and was put on {day}."]

    def _in_the_files_order(self, own: DayInFile, today: date) -> list[FoundDate]:
        """Beside 13/03/2027, the day of 12/03/2027 comes first too."""
        first = own.dates[0]
        readings = first.readings(today)
        sure = [d for e in self.days if e.dates and len(d := e.dates[0].readings(today)) == 1]
        if len(readings) < 2 or not sure:
            return own.dates
        nearest = min(readings, key=lambda day: abs(day - min(sure[0])))
        return [replace(first, core=nearest.isoformat())]


def _is_dated(day: DayInFile) -> bool:
    return any(each.certainty > Certainty.MENTIONED for each in day.dates)


def _has_dated_tasks(plan: ParsedPlan) -> bool:
    return {each.certainty for each in plan.all_dates()} == {Certainty.OF_A_PART}


def _number(day: DayInFile, position: int) -> int:
    """Of `Day 3`, so that a day which the file skips stays free."""
    figures = day_named(day.name).removeprefix("day ")
    return int(figures) if figures.isdecimal() and len(figures) < 4 else position + 1
