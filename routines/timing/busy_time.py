"""The first layer of a day: the time that events take, with the journeys and breaks they imply."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from routines.common.choices import EventKind
from routines.timing.free_time import free_spans
from routines.timing.local_time import MINUTE, QUARTER, Span

DEFAULT_COMMUTE = 30
# Nobody goes home between two pieces of work unless they would have this long there.
WORTH_GOING_HOME = 90
BREAK_MINUTES = 30
# A stretch needs a meal break for each of these that it exceeds.
LONGEST_WITHOUT_A_BREAK = 5 * 60 + 30
# Gaps shorter than a break do not interrupt a stretch.
SAME_STRETCH = BREAK_MINUTES - 1
# A longer event, such as a conference entered from Monday to Friday, has nights inside it.
LONGEST_AWAKE = {EventKind.WORK: 48 * 60, EventKind.TRAVEL: 48 * 60}
LONGEST_OTHER = 24 * 60

REMOTE = re.compile(
    r"\b(remote(ly)?|wfh|(from|at) home|home[ -]?(office|working)|telework\w*|online|virtual"
    r"|zoom|(ms|microsoft) teams|google meet|webinar|(video|phone|conference) call|call with)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Event:
    """One occurrence. An all-day event is busy only if it says that it is busy or away."""

    span: Span
    summary: str = ""
    kind: EventKind = EventKind.OTHER
    is_all_day: bool = False
    is_busy: bool = True
    id: str | None = None

    @property
    def fills_days(self) -> bool:
        return self.is_all_day or self.span.minutes > LONGEST_AWAKE.get(self.kind, LONGEST_OTHER)


@dataclass(frozen=True)
class MealBreak:
    """A meal may lie anywhere in `window`, though that is busy. `span` is the best place."""

    span: Span
    window: Span


@dataclass(frozen=True)
class BusyTime:
    # Busy events with times of their own, in order.
    events: tuple[Event, ...] = ()
    # Busy events that fill days. They leave room for sleep, meals and medication alone.
    all_day: tuple[Event, ...] = ()
    commutes: tuple[Span, ...] = ()
    # `events` and `commutes`, merged and in order.
    spans: tuple[Span, ...] = ()
    meal_breaks: tuple[MealBreak, ...] = ()


def busy_time(events: Iterable[Event], commute_minutes: int | None = None) -> BusyTime:
    busy = sorted(
        (event for event in events if event.is_busy and event.span.minutes > 0),
        key=lambda event: (event.span, event.summary),
    )
    timed = [event for event in busy if not event.fills_days]
    commutes = _commutes(timed, DEFAULT_COMMUTE if commute_minutes is None else commute_minutes)
    return BusyTime(
        events=tuple(timed),
        all_day=tuple(event for event in busy if event.fills_days),
        commutes=tuple(commutes),
        spans=tuple(merged([*(event.span for event in timed), *commutes])),
        meal_breaks=tuple(_meal_breaks(timed)),
    )


def merged(spans: Iterable[Span], within: int = 0) -> list[Span]:
    """In order, with those that are at most `within` minutes apart joined."""
    joined: list[Span] = []
    reach = within * MINUTE
    for span in sorted(spans, key=attrgetter("start")):
        if not joined or span.start - joined[-1].end > reach:
            joined.append(span)
        elif span.end > joined[-1].end:
            joined[-1] = Span(joined[-1].start, span.end)
    return joined


def _commutes(events: Sequence[Event], minutes: int) -> list[Span]:
    if not minutes:
        return []
    work = [event for event in events if event.kind == EventKind.WORK]
    at_home = [event.span for event in work if REMOTE.search(event.summary)]
    # A meeting during a day's work from home is held from there too.
    on_site = [e.span for e in work if not any(span.contains(e.span) for span in at_home)]
    journeys = [event.span for event in events if event.kind == EventKind.TRAVEL]
    length = minutes * MINUTE
    return [
        commute
        for stay in merged(on_site, within=2 * minutes + WORTH_GOING_HOME)
        for commute in (Span(stay.start - length, stay.start), Span(stay.end, stay.end + length))
        if not any(commute.overlaps(journey) for journey in journeys)
    ]


def _meal_breaks(events: Sequence[Event]) -> list[MealBreak]:
    """Breaks divide each long stretch evenly. An event that is a meal ends a stretch."""
    meals = merged(event.span for event in events if event.kind == EventKind.MEAL)
    others = (event.span for event in events if event.kind != EventKind.MEAL)
    breaks = []
    for whole in merged(others, within=SAME_STRETCH):
        for stretch in free_spans(whole, meals):
            count = (stretch.minutes - 1) // LONGEST_WITHOUT_A_BREAK
            share = stretch.minutes // (count + 1)
            for middle in range(share, share * count + 1, share or 1):
                start = middle - BREAK_MINUTES // 2
                start -= (stretch.start.minute + start) % QUARTER
                window = stretch.part(middle - share // 2, middle + share // 2)
                breaks.append(MealBreak(stretch.part(start, start + BREAK_MINUTES), window))
    return breaks
