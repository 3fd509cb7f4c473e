"""Give a block's tasks their times: in order, around what is taken, with room to breathe."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import time
from zoneinfo import ZoneInfo

from routines.timing.clock import Span, clock_text, format_time, instant_near
from routines.timing.day import Block
from routines.timing.packing import MIN_TASK_MINUTES, Gap, choose_lengths, choose_starts

__all__ = [
    "MIN_TASK_MINUTES",
    "Draft",
    "Placed",
    "Placement",
    "free_gaps",
    "free_spans",
    "place_tasks",
]

_RANKS = {"high": 0, "medium": 1, "low": 2}


@dataclass(frozen=True)
class Draft:
    """A task with no time yet. `activity` is its catalogue slug, if it has one."""

    title: str
    description: str
    task_type: str
    priority: str
    minutes: int
    preferred_start: time | None = None
    activity: str = ""


@dataclass(frozen=True)
class Placed:
    draft: Draft
    span: Span


@dataclass(frozen=True)
class Placement:
    tasks: tuple[Placed, ...]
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
    block: Block, drafts: Sequence[Draft], *, tz: ZoneInfo, taken: Iterable[Span] = ()
) -> Placement:
    """Every departure from a draft's length or preferred start is named in the warnings."""
    span = block.span
    gaps = free_gaps(span, taken)
    if drafts and not gaps:
        titles = ", ".join(f'"{draft.title}"' for draft in drafts)
        return Placement((), (f"{block.name} has no free time. Dropped {titles}.",))

    lengths = choose_lengths(
        [max(draft.minutes, MIN_TASK_MINUTES) for draft in drafts],
        [_RANKS.get(draft.priority, 1) for draft in drafts],
        gaps,
    )
    wishes = [_wish(drafts[index], span, tz) for index in lengths]
    starts = choose_starts(list(lengths.values()), wishes, gaps, phase=span.start.minute)
    placed = {
        index: Placed(drafts[index], span.part(start, start + length))
        for (index, length), start in zip(lengths.items(), starts, strict=True)
    }
    warnings = [
        warning
        for index, draft in enumerate(drafts)
        for warning in _changes(draft, placed.get(index), block, tz)
    ]
    return Placement(tuple(placed.values()), tuple(warnings))


def _wish(draft: Draft, span: Span, tz: ZoneInfo) -> int | None:
    if draft.preferred_start is None:
        return None
    wish = span.offset(instant_near(span, draft.preferred_start, tz))
    return wish if 0 <= wish < span.minutes else None


def _changes(draft: Draft, placed: Placed | None, block: Block, tz: ZoneInfo) -> Iterable[str]:
    if placed is None:
        yield f'Dropped "{draft.title}": {block.name} has no room for it.'
        return
    lengths = f'"{draft.title}" from {draft.minutes} to {placed.span.minutes} minutes'
    if placed.span.minutes < draft.minutes:
        yield f"Shortened {lengths} to fit {block.name}."
    elif placed.span.minutes > draft.minutes:
        yield f"Lengthened {lengths}, the least that a task lasts."
    start = clock_text(placed.span.start, tz)
    if draft.preferred_start and (wished := format_time(draft.preferred_start)) != start:
        yield f'Moved "{draft.title}" from {wished} to {start} to fit {block.name}.'
