"""The free time in a span."""

from collections.abc import Iterable

from routines.timing.local_time import Span


def free_spans(span: Span, taken: Iterable[Span]) -> list[Span]:
    """The parts of `span` that nothing in `taken` covers."""
    free, cursor = [], span.start
    for busy in sorted(busy for busy in taken if busy.overlaps(span)):
        if busy.start > cursor:
            free.append(Span(cursor, busy.start))
        cursor = max(cursor, busy.end)
    return [*free, Span(cursor, span.end)] if cursor < span.end else free
