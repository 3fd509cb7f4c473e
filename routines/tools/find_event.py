"""Finds the events and the times that a chat message means, or says why it cannot."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from uuid import UUID

from holistic.errors import Conflict, Invalid, NotFound
from holistic.llm.actions import Thing
from holistic.llm.tools import ToolContext, lists_things
from holistic.text.words import stems
from routines.calendars.editing import find_event
from routines.calendars.queries import Occurrence, events_between
from routines.calendars.schemas import read_moment
from routines.profiles.current_day import current_day
from routines.timing.parse_times import parse_time
from routines.tools.find_task import DAYS_AWAY, WEEKDAYS

DAYS_SEARCHED = 366
MOST_CANDIDATES = 20
_FILLER = frozenset(stems("my the a an that this event"))
_DAY = "|".join([*DAYS_AWAY, *WEEKDAYS])
_IN_WORDS = re.compile(
    rf"(?:on |this |(?P<next>next ))?(?P<day>{_DAY})(?:t|,? +(?:at +)?|$)(?P<time>.*)"
)
_BEFORE_A_DATE = re.compile(rf"^(?:{_DAY}),? +(?=\d{{4}}-)", re.IGNORECASE)


def moment_named(context: ToolContext, text: str, field: str, *, to_store: bool) -> date:
    """Code counts the days to "Friday 09:30", since models miscount them.

    "Friday" alone is not stored: its time was more likely lost than meant to be the whole day.
    """
    text = _BEFORE_A_DATE.sub("", text)
    found = _IN_WORDS.fullmatch(text.casefold())
    if not found or (to_store and not found["time"]):
        return read_moment(text, field)
    # An event goes by the calendar's date, even for someone whose waking day began yesterday.
    today, word = context.now.astimezone(context.member.zone_at(context.now)).date(), found["day"]
    if to_store and word == "tomorrow" and current_day(context.member, context.now) < today:
        raise Conflict(
            f"Nothing changed. They are up past midnight, so tomorrow may be {today:%A %F} or "
            f"{today + timedelta(days=1):%A %F}. Ask which, and give the date."
        )
    away = DAYS_AWAY[word] if word in DAYS_AWAY else (WEEKDAYS.index(word) - today.weekday()) % 7
    day = today + timedelta(days=away or (7 if found["next"] else 0))
    try:
        return datetime.combine(day, parse_time(found["time"])) if found["time"] else day
    except ValueError as error:
        raise Invalid({field: str(error)}) from None


def moved_start(context: ToolContext, event_id: UUID, text: str) -> str:
    """An event that is moved to "16:00" keeps its day, and one moved to "Friday" its time."""
    event = find_event(context.member, event_id)
    start = event.starts_at.astimezone(context.member.zone_at(event.starts_at))
    if (found := _IN_WORDS.fullmatch(text.casefold())) and not found["time"]:
        day = moment_named(context, text, "start", to_store=False)
        return f"{day}" if event.is_all_day else f"{day}T{start:%H:%M}"
    with suppress(ValueError):
        return f"{start.date()}T{parse_time(text)}"
    return text


def _coming(context: ToolContext) -> list[Occurrence]:
    zone = context.member.zone_at(context.now)
    start = context.now.astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    return events_between(context.member, start, start + timedelta(days=DAYS_SEARCHED), zone)


@lists_things("calendar")
def coming_events(context: ToolContext, said: str) -> list[Thing]:
    """A series is left to be found by its title, so that the tool asks about its other dates."""
    zone = context.member.zone_at(context.now)
    first_dates: dict[UUID, Occurrence] = {}
    for each in _coming(context):
        first_dates.setdefault(each.event_id, each)
    return [
        Thing(
            each.summary,
            f"{each.start.astimezone(zone):%A %F %R}" + (", repeats" if each.repeats else ""),
            {"summary": each.summary}
            if each.repeats
            else {"event_ids": [str(each.event_id)], "summary": None},
        )
        for each in first_dates.values()
    ]


def ids_in(texts: list[str] | None) -> list[UUID]:
    """None at all, unless every one is an id."""
    with suppress(ValueError):
        return [UUID(each) for each in texts or []]
    return []


def event_named(context: ToolContext, title: str, on: date | None = None) -> UUID:
    """The one event in the coming year that has these words in its title."""
    zone, words = context.member.zone_at(context.now), set(stems(title)) - _FILLER
    events = _coming(context)
    named = [each for each in events if words and words <= set(stems(each.summary))]
    day = on.date() if isinstance(on, datetime) else on
    found = [each for each in named if day in (None, each.start.astimezone(zone).date())]
    if len({each.event_id for each in found}) == 1 and not found[0].repeats:
        return found[0].event_id
    first_dates = {each.event_id: each for each in reversed(found or named or events)}
    candidates = [
        {
            "id": str(e.event_id),
            "summary": e.summary,
            "start": f"{e.start.astimezone(zone):%A %F %R}",
        }
        for e in sorted(first_dates.values(), key=lambda each: each.start)[:MOST_CANDIDATES]
    ]
    if not found:
        raise NotFound(f"No event matches “{title}”. Nothing changed.", candidates=candidates)
    doubt = (
        "matches several events" if len(candidates) > 1 else "repeats, and this is every date of it"
    )
    message = f"“{title}” {doubt}. Nothing changed. Give the id once it is clear what they mean."
    raise Conflict(message, candidates=candidates)
