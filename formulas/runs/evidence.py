"""The quotes behind a verdict. They are cut from the document when asked for, never stored."""

from dataclasses import dataclass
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
