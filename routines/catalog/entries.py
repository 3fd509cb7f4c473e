"""An activity as the planner sees it."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    """The place in a day's outline that an activity can fill."""

    WAKE = "wake"
    MOBILITY = "mobility"
    BREAKFAST = "breakfast"
    PLAN = "plan"
    FOCUS = "focus"
    PAUSE = "pause"
    WORK = "work"
    LUNCH = "lunch"
    STROLL = "stroll"
    REST = "rest"
    ADMIN = "admin"
    PRACTICE = "practice"
    SNACK = "snack"
    WORKOUT = "workout"
    DINNER = "dinner"
    CONNECT = "connect"
    UNWIND = "unwind"
    REFLECT = "reflect"
    SLEEP = "sleep"


class PartOfDay(StrEnum):
    """Of the member's own day, whatever the clock says: its meals divide the three."""

    MORNING = "morning"
    AFTERNOON = "afternoon"
    EVENING = "evening"


class Effort(StrEnum):
    LIGHT = "light"
    MODERATE = "moderate"
    HARD = "hard"


class OpenHours(StrEnum):
    """What an activity needs of the clock, which matters on a night shift."""

    ANY = "any"
    DAYLIGHT = "daylight"
    SOCIABLE = "sociable"


@dataclass(frozen=True)
class Entry:
    slug: str
    title: str
    description: str
    task_type: str
    role: str
    minutes: int
    effort: str = Effort.LIGHT
    hours: str = OpenHours.ANY
    parts_of_day: tuple[str, ...] = tuple(PartOfDay)
    archetypes: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
