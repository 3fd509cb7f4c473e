"""The subjects and documents that a run will read. They hold no text, so many fit in memory."""

import datetime
from dataclasses import dataclass, field
from typing import Any

from formulas.models import Reading, Verdict
from formulas.runs.known_labels import Labelled

NOT_NEEDED = "Reading stopped early."


@dataclass(slots=True)
class Candidate:
    """A document, and what has been made of it so far."""

    document_id: int
    date: datetime.date | None
    length: int
    key: str = ""
    label: Labelled | None = None
    priority: float = 0
    source: str = Reading.Source.UNREAD
    fields: dict[str, Any] | None = None
    spans: list[list[int]] = field(default_factory=list)
    reason: str = NOT_NEEDED

    @property
    def is_labelled(self) -> bool:
        """Whether people have said all that the seed needs, so that no call is made for it."""
        return self.label is not None and self.label.complete

    def as_reading(self, verdict: Verdict) -> Reading:
        return Reading(
            verdict=verdict,
            document_id=self.document_id,
            source=self.source,
            fields=self.fields,
            spans=self.spans,
            reason=self.reason if self.source == Reading.Source.UNREAD else "",
        )


@dataclass(slots=True)
class Subject:
    """`candidates` each get a reading. The `rest` match no keyword, and may join them."""

    name: str
    candidates: list[Candidate] = field(default_factory=list)
    rest: list[Candidate] = field(default_factory=list)
    context: dict[str, Any] = field(default_factory=dict)
    filtered_out: int = 0
