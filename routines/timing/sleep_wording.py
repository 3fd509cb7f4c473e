"""What a plan says of its sleep: warnings to act on, and notes that explain unusual hours."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from zoneinfo import ZoneInfo

from routines.common.choices import EventKind
from routines.timing.body_clock import Night
from routines.timing.busy_time import Event
from routines.timing.local_time import HOUR, MINUTE, Span
from routines.timing.sleep_options import SleepOption, instant
from routines.timing.sleep_search import LONG_DAY

# Sleep that falls short by no more than this is not worth a warning.
SLIGHTLY_SHORT = 15
# An event this near to a sleep, with its commute, is what bounds it.
NEAR = 3 * HOUR * MINUTE
MOST_NAMED = 3
DOZE = "Doze on the way if you are a passenger."
DROWSY = "Do not drive while drowsy."


def poor_sleep(
    sleep: SleepOption, night: Night, events: Sequence[Event], tz: ZoneInfo
) -> Iterator[str]:
    day, span = f"{night.day:%A}", Span(instant(sleep.bed), instant(sleep.wake))
    if night.is_skipped:
        yield f"The change of time zone leaves no night before {day}. {DOZE} {DROWSY}"
        return
    if not sleep.parts:
        if causes := [event for event in events if event.span.overlaps(night.span)]:
            yield f"There is no time to sleep before {day}, {_because(causes)}"
        return
    inside = [event for event in events if event.span.overlaps(span)]
    if sleep.missed > SLIGHTLY_SHORT:
        earlier = [e for e in events if span.start - NEAR <= e.span.end <= span.start]
        later = [e for e in events if span.end <= e.span.start <= span.end + NEAR]
        causes = [*sorted(earlier, key=lambda event: event.span.end)[-1:], *inside, *later[:1]]
        yield (
            f"Only {_hours(sleep.minutes)} of sleep fit before {day} ({span.label(tz)}), "
            f"short of the {_hours(sleep.need)} needed"
            + (f", {_because(causes)}" if causes else f". Keep the day light. {DROWSY}")
        )
    elif inside:
        yield (
            f"The sleep before {day} ({span.label(tz)}) is broken by {_names(inside)}. "
            "Move what you can to waking hours."
        )


def long_awake(
    before: SleepOption, nap: Span | None, after: SleepOption, events: Sequence[Event]
) -> Iterator[str]:
    if not before.minutes or not after.minutes:
        return
    edges = [instant(before.wake), *((nap.start, nap.end) if nap else ()), instant(after.bed)]
    awake = max((Span(*pair) for pair in list(pairwise(edges))[::2]), key=lambda s: s.minutes)
    causes = [event for event in events if event.span.overlaps(awake)]
    if awake.minutes > LONG_DAY and causes:
        longest = max(causes, key=lambda event: event.span.minutes)
        yield f"This day has {_hours(awake.minutes)} without sleep, {_because([longest])}"


def explanations(
    night: Night, before: SleepOption, nap: Span | None, after: SleepOption
) -> Iterator[str]:
    if night.lag:
        side = "later" if night.lag > 0 else "earlier"
        yield f"After the change of time zone, the body clock is {_hours(abs(night.lag))} {side}."
    if before.owed:
        yield "The sleep after the last night up is short, so that tonight's can be on time."
    elif before.parts and before.spans != (night.span,):
        yield "Sleep has moved from its usual hours to fit what is around it."
    if nap and before.missed:
        yield "A nap makes up some of the sleep that is missed."
    elif nap:
        yield "A nap breaks up a very long day."


def _because(causes: Sequence[Event]) -> str:
    if any(event.kind == EventKind.TRAVEL for event in causes):
        advice = DOZE
    elif len(causes) > 1:
        advice = "Move or shorten one of them if you can."
    else:
        advice = "Shorten it or rest during it if you can."
    return f"because of {_names(causes)}. {advice} {DROWSY}"


def _names(events: Sequence[Event]) -> str:
    names = dict.fromkeys(f'"{event.summary}"' if event.summary else "an event" for event in events)
    return " and ".join(list(names)[:MOST_NAMED])


def _hours(minutes: int) -> str:
    hours = round(minutes / 15) / 4
    return "1 hour" if hours == 1 else f"{hours:g} hours"
