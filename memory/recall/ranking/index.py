"""One member's messages as arrays. It holds hashes of words, and no text."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from holistic.llm.embeddings import DIMENSIONS
from memory.recall.ranking import terms
from memory.recall.ranking.vocabulary import QUESTION_MARKS, STOP_WORDS, TIME_WORDS

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

# A chat never ends, so a silence this long starts a new sitting of the same conversation.
SILENCE_SECONDS = 6 * 3600

_QUESTION_MARK = re.compile(f"[{QUESTION_MARKS}]")
_NAME_OR_TITLE = re.compile('[a-z] [A-Z][a-z]|["\u201c\u00ab]')
_MESSAGE = np.dtype(
    [
        *[(name, "i8") for name in ("id", "conversation", "time")],
        *[(name, "f4") for name in ("length", "asks", "tells_time", "has_name")],
    ]
)


@dataclass(frozen=True)
class IndexedMessage:
    id: int
    conversation: str
    speaker: str
    text: str
    sent_at: datetime
    vector: Floats | None = None


@dataclass(frozen=True)
class Postings:
    """Which rows hold a term, and how often, sorted by the term's hash."""

    hashes: NDArray[np.int64]
    rows: NDArray[np.int32]
    counts: Floats

    def find(self, term: str) -> tuple[Rows, Floats]:
        first = self.hashes.searchsorted(hash(term))
        last = self.hashes.searchsorted(hash(term), side="right")
        return self.rows[first:last].astype(np.intp), self.counts[first:last]


class Index:
    """Rows run in order of time within each conversation. It never changes: threads share it."""

    def __init__(self, messages: NDArray[np.void], vectors: Floats, postings: Postings) -> None:
        self.messages, self.vectors, self.postings = messages, vectors, postings
        self.size = len(messages)
        self.last_id = int(messages["id"].max(initial=0))
        opens = np.ones(self.size, dtype=bool)
        opens[1:] = (messages["conversation"][1:] != messages["conversation"][:-1]) | (
            np.diff(messages["time"]) > SILENCE_SECONDS
        )
        self.sitting_starts = np.flatnonzero(opens)
        self.sitting = np.cumsum(opens) - 1
        self.position = np.arange(self.size) - self.sitting_starts[self.sitting]
        self.new_terms = self._count_first_uses()
        self.ids_without_vector = messages["id"][~vectors.any(axis=1)]
        self.has_vectors = len(self.ids_without_vector) < self.size

    @classmethod
    def empty(cls) -> "Index":
        postings = Postings(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))
        return cls(np.empty(0, _MESSAGE), np.empty((0, DIMENSIONS), np.float32), postings)

    @property
    def nbytes(self) -> int:
        parts = [*vars(self).values(), *vars(self.postings).values()]
        return sum(part.nbytes for part in parts if isinstance(part, np.ndarray))

    def extended(self, new: Iterable[IndexedMessage]) -> "Index":
        """A new index with these messages too. Only they are read; the rest is rearranged."""
        records, vectors = [], [self.vectors]
        hashes, rows, counts = [self.postings.hashes], [self.postings.rows], [self.postings.counts]
        blank = np.zeros(DIMENSIONS, np.float32)
        for row, message in enumerate(new, self.size):
            record, found = _describe(message)
            records.append(record)
            vectors.append((blank if message.vector is None else message.vector)[None])
            hashes.append(np.fromiter(map(hash, found), np.int64))
            rows.append(np.full(len(found), row, np.int32))
            counts.append(np.fromiter(found.values(), np.float32))
        messages = np.concatenate([self.messages, np.array(records, _MESSAGE)])
        order = np.lexsort((messages["id"], messages["time"], messages["conversation"]))
        all_hashes = np.concatenate(hashes)
        by_hash = np.argsort(all_hashes, kind="stable")
        postings = Postings(
            all_hashes[by_hash],
            np.argsort(order).astype(np.int32)[np.concatenate(rows)[by_hash]],
            np.concatenate(counts)[by_hash],
        )
        return Index(messages[order], np.concatenate(vectors, dtype=np.float32)[order], postings)

    def with_vectors(self, late: Mapping[int, Floats]) -> "Index":
        """A new index, with vectors for messages that came without one."""
        vectors, ids = self.vectors.copy(), self.messages["id"]
        for row in np.flatnonzero(np.isin(ids, list(late))):
            vectors[row] = late[int(ids[row])]
        return Index(self.messages, vectors, self.postings)

    def _count_first_uses(self) -> NDArray[np.intp]:
        """For each row, how many of its terms no earlier message had."""
        hashes = self.postings.hashes
        if not len(hashes):
            return np.zeros(self.size, np.intp)
        by_time = np.lexsort((self.messages["id"], self.messages["time"]))
        term_starts = np.flatnonzero(np.append(True, hashes[1:] != hashes[:-1]))
        earliest = np.minimum.reduceat(np.argsort(by_time)[self.postings.rows], term_starts)
        return np.bincount(by_time[earliest], minlength=self.size)


def speaker_term(stem: str) -> str:
    return f"@{stem}"


def _describe(message: IndexedMessage) -> tuple[tuple[float, ...], Counter[str]]:
    words = terms.search_words(message.text)
    stems = terms.topic_stems(words)
    found = Counter([*stems, *terms.prefixes(stems), *STOP_WORDS.intersection(words)])
    # One character of a Chinese name is an everyday word, so only its pairs name a speaker.
    names = [
        name for name in terms.topic_stems(terms.search_words(message.speaker)) if len(name) > 1
    ]
    found.update(map(speaker_term, names))
    record = (
        message.id,
        hash(message.conversation),
        int(message.sent_at.timestamp()),
        len(stems),
        bool(_QUESTION_MARK.search(message.text)),
        not TIME_WORDS.isdisjoint(words),
        bool(_NAME_OR_TITLE.search(message.text)),
    )
    return record, found
