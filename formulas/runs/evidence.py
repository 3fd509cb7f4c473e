"""The quotes behind a verdict. They are cut from the document when asked for, never stored."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.db.models import Prefetch, QuerySet

from formulas.models import Reading, Run, Verdict


@dataclass(frozen=True)
class Quote:
    document: int
    row: int
    quote: str
    start: int
    end: int
    fields: dict[str, Any]
    source: str


def verdicts_with_evidence(run: Run) -> QuerySet[Verdict]:
    readings = (
        Reading.objects.filter(fields__isnull=False)
        .select_related("document")
        .defer("document__embedding", "document__attributes")
        .order_by("document__row")
    )
    return run.verdicts.prefetch_related(Prefetch("readings", readings)).order_by("subject")


def quotes(reading: Reading) -> list[Quote]:
    document, fields = reading.document, reading.fields or {}
    return [
        Quote(
            document.pk, document.row, document.text[start:end], start, end, fields, reading.source
        )
        for start, end in reading.spans
    ]


def evidence(verdict: Verdict) -> list[Quote]:
    return [quote for reading in verdict.readings.all() for quote in quotes(reading)]


def highlighted(reading: Reading) -> list[tuple[str, bool]]:
    """The whole document in pieces, each with whether it is quoted."""
    text = reading.document.text
    edges = [0, *(edge for span in reading.spans for edge in span), len(text)]
    pieces = (text[start:end] for start, end in pairwise(edges))
    return [(piece, at % 2 == 1) for at, piece in enumerate(pieces) if piece]
