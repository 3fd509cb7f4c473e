"""What an assessment means under the active rules. An undecided one is never read as safe."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from formulas.models import Reading
from formulas.runs.evidence import quotes
from routines.common.choices import Readiness
from routines.models import Assessment, ReadinessRule
from routines.readiness.notes_dataset import ORIGIN

GENTLEST_FIRST = [Readiness.RECOVERY, Readiness.PRODUCTIVE, Readiness.PERFORMANCE]


@dataclass(frozen=True)
class QuotedNote:
    """`source` is `message` or `check_in`, and `source_id` that message's or that task's id."""

    quote: str
    date: date | None
    source: str
    source_id: str


@dataclass(frozen=True)
class RuleOutcome:
    assessment: Assessment
    rules: dict[str, ReadinessRule]

    @property
    def verdict(self) -> str:
        """Empty while undecided."""
        return self.assessment.verdict.label if self.assessment.verdict else ""

    @property
    def possible_verdicts(self) -> list[str]:
        verdict = self.assessment.verdict
        return list(map(str, verdict.possible_verdicts)) if verdict else []

    @property
    def doubt(self) -> str:
        """Why the rules cannot be relied on. It is empty if they can."""
        verdict = self.assessment.verdict
        if error := self.assessment.error or (verdict and verdict.error):
            return error
        if verdict is None:
            return "Their notes are waiting to be judged."
        if verdict.label:
            return ""
        notes = "1 note" if verdict.unread == 1 else f"{verdict.unread} notes"
        return f"{notes} could not be read, so it may be {' or '.join(self.possible_verdicts)}."

    @property
    def mode(self) -> Readiness | None:
        """The rule's mode. An undecided verdict gives Recovery only if every possible one does."""
        rules = [self.rules.get(label) for label in self.possible_verdicts]
        modes = {rule.readiness_mode if rule else "" for rule in rules}
        if modes == {Readiness.RECOVERY}:
            return Readiness.RECOVERY
        rule = self.rules.get(self.verdict)
        return Readiness(rule.readiness_mode) if rule and rule.readiness_mode else None

    @property
    def is_flagged(self) -> bool:
        return self.verdict in self.rules and self.rules[self.verdict].flag

    @property
    def seen_at(self) -> datetime | None:
        """When a person resolved its alert."""
        alert = self.assessment.alert
        return alert.resolved_at if alert and alert.resolved_by else None

    @property
    def quotes(self) -> list[QuotedNote]:
        """The passages that were scored, newest first."""
        verdict = self.assessment.verdict
        return _quoted(verdict.readings.all()) if verdict else []

    @property
    def weightiest_quotes(self) -> list[QuotedNote]:
        """First the note that moved the verdict's numbers most, and the newest among equals."""
        if (verdict := self.assessment.verdict) is None:
            return []
        weights: dict[int, float] = defaultdict(float)
        for part in (part for step in verdict.trace for part in step["rows"]):
            weights[part["document"]] += abs(part["adds"])
        return _quoted(sorted(verdict.readings.all(), key=lambda each: -weights[each.document_id]))

    def __str__(self) -> str:
        return f"{self.assessment.seed}: {self.verdict or 'undecided'}"


def _quoted(readings: Iterable[Reading]) -> list[QuotedNote]:
    return [
        QuotedNote(each.quote, reading.document.date, *reading.document.attributes[ORIGIN].split())
        for reading in readings
        for each in quotes(reading)
    ]


def _rules_of_row() -> QuerySet[ReadinessRule]:
    return ReadinessRule.objects.filter(
        is_active=True, seed=OuterRef("seed"), days=OuterRef("days")
    )


def assessments() -> QuerySet[Assessment]:
    """The assessments that an active rule asks for."""
    rows = Assessment.objects.filter(Exists(_rules_of_row()))
    return rows.select_related("member", "seed", "verdict", "alert").order_by("pk")


def with_quotes(rows: QuerySet[Assessment]) -> QuerySet[Assessment]:
    scored = Reading.objects.filter(fields__isnull=False).select_related("document")
    newest_first = scored.defer("document__embedding").order_by("-document__date", "-document__row")
    return rows.prefetch_related(Prefetch("verdict__readings", newest_first))


def needing_attention(rows: QuerySet[Assessment]) -> QuerySet[Assessment]:
    return rows.filter(alert__isnull=False, alert__resolved_at=None)


def outcomes(rows: Iterable[Assessment]) -> list[RuleOutcome]:
    rows = list(rows)
    rules = list(ReadinessRule.objects.filter(is_active=True)) if rows else []
    return [
        RuleOutcome(
            row, {r.verdict: r for r in rules if (r.seed_id, r.days) == (row.seed_id, row.days)}
        )
        for row in rows
    ]


def deciding(found: Iterable[RuleOutcome]) -> tuple[Readiness, RuleOutcome] | None:
    """Where rules disagree, the gentlest mode wins."""
    ruled = [(outcome.mode, outcome) for outcome in found if outcome.mode]
    return min(ruled, key=lambda pair: GENTLEST_FIRST.index(pair[0]), default=None)
