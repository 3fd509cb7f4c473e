"""What a run read, and what it may have missed."""

from typing import NamedTuple, TypedDict


class Sampled(NamedTuple):
    """What random samples say of the documents that a search left unread."""

    size: int = 0
    unread: int = 0
    missed: float = 0
    bounds: tuple[int, int] = (0, 0)


class Coverage(TypedDict):
    documents: int
    read: int
    relevant: int
    sampled: int
    not_needed: int
    unread: int
    most_missed: int
    estimate: float
    interval: list[float]
    cut_short: str


def coverage_of(
    *, documents: int, read: int, relevant: int, not_needed: int, sampled: Sampled, cut_short: str
) -> Coverage:
    """A document that an early stop passed over can change no verdict, so it is not missed."""

    def recall(missed: float) -> float:
        return round(relevant / (relevant + missed), 4) if missed else 1.0

    unread = documents - read - not_needed
    # No sample speaks for these, such as documents whose calls failed. Any may be relevant, and
    # the cautious guess is that they are so as often as those that were read.
    unknown = unread - sampled.unread
    missed = sampled.missed + unknown * (relevant + 1) / (read + 2)
    fewest, most = sampled.bounds[0], sampled.bounds[1] + unknown
    return Coverage(
        documents=documents,
        read=read,
        relevant=relevant,
        sampled=sampled.size,
        not_needed=not_needed,
        unread=unread,
        most_missed=most,
        estimate=recall(missed),
        interval=[recall(max(most, missed)), recall(min(fewest, missed))],
        cut_short=cut_short,
    )
