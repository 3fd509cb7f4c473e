"""Gives a block's tasks their times, in order and around the time that is already taken."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import time
from zoneinfo import ZoneInfo

from routines.common.limits import MIN_TASK_MINUTES
from routines.timing.day_blocks import DayBlock
from routines.timing.fit_into_gaps import Gap, choose_lengths, choose_starts
from routines.timing.local_time import Span, clock_text, format_time, instant_near

_RANKS = {"high": 0, "medium": 1, "low": 2}


@dataclass(frozen=True)
class ProposedTask:
    """A task with no time yet. `activity` is its catalogue slug, if it has one."""

    title: str
    description: str
    task_type: str
    priority: str
    minutes: int
    preferred_start: time | None = None
    activity: str = ""


@dataclass(frozen=True)
class PlacedTask:
    proposal: ProposedTask
    span: Span


@dataclass(frozen=True)
class Placement:
    tasks: tuple[PlacedTask, ...]
    warnings: tuple[str, ...]


def free_spans(span: Span, taken: Iterable[Span]) -> list[Span]:
    """The parts of `span` that nothing in `taken` covers."""
    free, cursor = [], span.start
    for busy in sorted(busy for busy in taken if busy.overlaps(span)):
        if busy.start > cursor:
            free.append(Span(cursor, busy.start))
        cursor = max(cursor, busy.end)
    return [*free, Span(cursor, span.end)] if cursor < span.end else free


def free_gaps(span: Span, taken: Iterable[Span]) -> list[Gap]:
    """The free parts that could hold a task, in whole minutes from the start of `span`."""
    gaps = [(-free.offset(span.start), span.offset(free.end)) for free in free_spans(span, taken)]
    return [(start, end) for start, end in gaps if end - start >= MIN_TASK_MINUTES]


def place_tasks(
    block: DayBlock, proposals: Sequence[ProposedTask], *, tz: ZoneInfo, taken: Iterable[Span] = ()
) -> Placement:
    """Every departure from a proposal's length or preferred start is named in the warnings."""
    span = block.span
    gaps = free_gaps(span, taken)
    if proposals and not gaps:
        titles = ", ".join(f'"{proposal.title}"' for proposal in proposals)
        return Placement((), (f"{block.name} has no free time. Dropped {titles}.",))

    lengths = choose_lengths(
        [max(proposal.minutes, MIN_TASK_MINUTES) for proposal in proposals],
        [_RANKS.get(proposal.priority, 1) for proposal in proposals],
        gaps,
    )
    wishes = [_wish(proposals[index], span, tz) for index in lengths]
    starts = choose_starts(list(lengths.values()), wishes, gaps, phase=span.start.minute)
    placed = {
        index: PlacedTask(proposals[index], span.part(start, start + length))
        for (index, length), start in zip(lengths.items(), starts, strict=True)
    }
    warnings = [
        warning
        for index, proposal in enumerate(proposals)
        for warning in _changes(proposal, placed.get(index), block, tz)
    ]
    return Placement(tuple(placed.values()), tuple(warnings))


def _wish(proposal: ProposedTask, span: Span, tz: ZoneInfo) -> int | None:
    if proposal.preferred_start is None:
        return None
    wish = span.offset(instant_near(span, proposal.preferred_start, tz))
    return wish if 0 <= wish < span.minutes else None


def _changes(
    proposal: ProposedTask, placed: PlacedTask | None, block: DayBlock, tz: ZoneInfo
) -> Iterable[str]:
    if placed is None:
        yield f'Dropped "{proposal.title}": {block.name} has no room for it.'
        return
    lengths = f'"{proposal.title}" from {proposal.minutes} to {placed.span.minutes} minutes'
    if placed.span.minutes < proposal.minutes:
        yield f"Shortened {lengths} to fit {block.name}."
    elif placed.span.minutes > proposal.minutes:
        yield f"Lengthened {lengths}, the least that a task lasts."
    start = clock_text(placed.span.start, tz)
    if proposal.preferred_start and (wished := format_time(proposal.preferred_start)) != start:
        yield f'Moved "{proposal.title}" from {wished} to {start} to fit {block.name}.'
