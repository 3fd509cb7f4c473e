"""A day as one list in time order: its tasks, with the sleep and events that they lie between."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from routines.calendars.queries import Occurrence
from routines.plans.state import BlockState, PlanState, TaskState
from routines.timing.local_time import Span, span_of

EVENT_ICONS = {"work": "work", "meal": "restaurant", "exercise": "exercise", "travel": "luggage"}


class Fixed(NamedTuple):
    """Time that is not a task, and that the editor does not move."""

    kind: Literal["sleep", "event", "commute"]
    title: str
    span: Span
    icon: str
    is_all_day: bool = False
    is_busy: bool = True


@dataclass
class AgendaRow:
    """`new_date` is set on the first row that starts on another date than the one before."""

    at: datetime | None
    task: TaskState | None = None
    fixed: Fixed | None = None
    new_date: date | None = None


@dataclass
class Section:
    block: BlockState | None
    rows: list[AgendaRow] = field(default_factory=list)


def fixed_in(
    day: date, tz: ZoneInfo, state: PlanState | None, events: Iterable[Occurrence]
) -> list[Fixed]:
    """The plan's sleep and commutes, and the calendar's events as they are now."""
    whole_date = span_of(day, time(0), time(0), tz)
    hours = (state and state.span) or whole_date
    found = []
    for event in events:
        span, icon = Span(event.start, event.end), EVENT_ICONS.get(event.kind, "event")
        within = whole_date if event.is_all_day and not event.is_busy else hours
        if within.overlaps(span) or within.start <= span.start < within.end:
            found.append(Fixed("event", event.summary, span, icon, event.is_all_day, event.is_busy))
    for each in state.sleep if state else ():
        found.append(Fixed("sleep", "Nap" if each.is_nap else "Sleep", each.span, "bedtime"))
    for commute in state.commutes if state else ():
        if commute.span.overlaps(hours):
            found.append(Fixed("commute", "Commute", commute.span, "commute"))
    return sorted(found, key=lambda each: each.span)


def agenda(
    day: date, tz: ZoneInfo, blocks: Sequence[BlockState], fixed: Sequence[Fixed]
) -> list[Section]:
    """A section for each block, between one for what comes before them and one for after."""
    before, after = Section(None), Section(None)
    sections = [Section(b, [AgendaRow(task.starts_at, task) for task in b.tasks]) for b in blocks]
    last = max((block.ends_at for block in blocks if block.ends_at), default=None)
    for each in fixed:
        start = each.span.start
        begun = [s for s in sections if s.block and s.block.span and s.block.span.start <= start]
        if each.is_all_day or not begun:
            before.rows.append(AgendaRow(None, fixed=each))
            continue
        rows = after.rows if last and start >= last else begun[-1].rows
        later = (n for n, row in enumerate(rows) if row.at and _follows(row, row.at, start))
        rows.insert(next(later, len(rows)), AgendaRow(start, fixed=each))
    before.rows.sort(key=lambda row: not (row.fixed and row.fixed.is_all_day))
    sections = [s for s in (before, *sections, after) if s.block or s.rows]
    for row in (row for section in sections for row in section.rows):
        if row.at and (on := row.at.astimezone(tz).date()) != day:
            row.new_date = day = on
    return sections


def _follows(row: AgendaRow, at: datetime, start: datetime) -> bool:
    return at > start or (at == start and row.task is not None)
