"""Times, icons and SVG paths for the pages that draw a day."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from routines.common.weekdays import day_in_words
from routines.models import TimeBlock
from routines.plans.state import BlockState, TaskState
from routines.timing.layouts import heading_of
from routines.timing.local_time import Span, clock_text

register = template.Library()

TYPE_ICONS = {
    "exercise": "directions_run",
    "nutrition": "restaurant",
    "work": "work",
    "focus": "center_focus_strong",
    "recovery": "bedtime",
    "wellness": "spa",
    "social": "group",
}
OWN_WORDS = {"commitment": "Commitment", "added": "Added"}
OWN_ICONS = {"Medication": "pill", "Commitment": "event_repeat", "Added": "person"}


@register.filter
def clock(at: datetime | None, tz: ZoneInfo) -> str:
    return clock_text(at, tz).removeprefix("0") if at else ""


@register.filter
def hour(at: datetime, tz: ZoneInfo) -> str:
    return clock(at, tz).replace(":00", "")


@register.filter
def day_name(at: datetime, tz: ZoneInfo) -> str:
    return day_in_words(at.astimezone(tz))


@register.filter
def times(span: Span, tz: ZoneInfo) -> str:
    """Times that lie on two dates each name their day."""
    ends = [at.astimezone(tz) for at in (span.start, span.end)]
    is_one_date = ends[0].date() == ends[1].date()
    words = (clock(at, tz) if is_one_date else f"{at:%a} {clock(at, tz)}" for at in ends)
    return " \N{EN DASH} ".join(each.replace(" ", "\N{NO-BREAK SPACE}") for each in words)


@register.filter
def heading(block: BlockState | TimeBlock, tz: ZoneInfo | str) -> str:
    if block.starts_at is None:
        return block.name
    return heading_of(block.name, block.starts_at.astimezone(ZoneInfo(str(tz))).time())


@register.filter
def hours_long(span: Span) -> str:
    hours, minutes = divmod(span.minutes, 60)
    return " ".join(f"{n} {unit}" for n, unit in ((hours, "h"), (minutes, "min")) if n)


@register.filter
def own_word(task: TaskState) -> str:
    """What marks a task as the member's own. A suggestion or a meal has nothing."""
    return "Medication" if task.is_medication else OWN_WORDS.get(task.origin, "")


@register.filter
def own_icon(task: TaskState) -> SafeString:
    return icon(OWN_ICONS[own_word(task)])


@register.filter
def icon(name: str) -> SafeString:
    return format_html('<span class="material-symbols-outlined" aria-hidden="true">{}</span>', name)


@register.filter
def type_icon(task_type: str) -> SafeString:
    return icon(TYPE_ICONS.get(task_type, "task_alt"))


@register.filter
def curve(points: list[tuple[int, int]]) -> str:
    """A smooth path: each point pulls the line between the midpoints on either side of it."""
    steps = [
        f"Q{x} {y} {(x + next_x) / 2} {(y + next_y) / 2}"
        for (x, y), (next_x, next_y) in zip(points, [*points[1:], points[-1]], strict=True)
    ]
    return f"M{points[0][0]} {points[0][1]}{''.join(steps)}"
