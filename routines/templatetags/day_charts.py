"""Times, icons and SVG paths for the pages that draw a day."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from routines.timing.local_time import clock_text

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


@register.filter
def clock(at: datetime | None, tz: ZoneInfo) -> str:
    return clock_text(at, tz).removeprefix("0") if at else ""


@register.filter
def hour(at: datetime, tz: ZoneInfo) -> str:
    return clock(at, tz).replace(":00", "")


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
