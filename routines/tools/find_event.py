"""Finds the events and the times that a chat message means, or says why it cannot."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from uuid import UUID

from holistic.errors import Conflict, Invalid, NotFound
from holistic.llm.tools import ToolContext
from holistic.text.words import stems
from routines.calendars.queries import events_between
from routines.calendars.schemas import read_moment
from routines.timing.parse_times import parse_time
from routines.tools.find_task import DAYS_AWAY, WEEKDAYS

DAYS_SEARCHED = 366
MOST_CANDIDATES = 20
_FILLER = frozenset(stems("my the a an that this event"))
_IN_WORDS = re.compile(rf"({'|'.join([*DAYS_AWAY, *WEEKDAYS])})(?:t|,? +(?:at +)?|$)(.*)")


def moment_named(context: ToolContext, text: str, field: str, *, to_store: bool) -> date:
    """Code counts the days to "Friday 09:30", since models miscount them.

    "Friday" alone is not stored: its time was more likely lost than meant to be the whole day.
    """
    found = _IN_WORDS.fullmatch(text.casefold())
    if not found or (to_store and not found[2]):
        return read_moment(text, field)
    # An event goes by the calendar's date, even for someone whose waking day began yesterday.
    today, word = context.now.astimezone(context.member.zone_at(context.now)).date(), found[1]
    away = DAYS_AWAY[word] if word in DAYS_AWAY else (WEEKDAYS.index(word) - today.weekday()) % 7
    day = today + timedelta(days=away)
    try:
        return datetime.combine(day, parse_time(found[2])) if found[2] else day
    except ValueError as error:
        raise Invalid({field: str(error)}) from None


def ids_in(texts: list[str] | None) -> list[UUID]:
    """None at all, unless every one is an id."""
    with suppress(ValueError):
        return [UUID(each) for each in texts or []]
    return []


def event_named(context: ToolContext, title: str, on: date | None = None) -> UUID:
    """The one event in the coming year that has these words in its title."""
    zone, words = context.member.zone_at(context.now), set(stems(title)) - _FILLER
    start = context.now.astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    events = events_between(context.member, start, start + timedelta(days=DAYS_SEARCHED), zone)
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
