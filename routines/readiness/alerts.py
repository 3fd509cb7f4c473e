"""The alert for a member who is flagged, or whose verdict is in doubt."""

from django.db.models import Q, QuerySet

from formulas.models import Reading, Verdict
from holistic.accounts.members import member_transaction
from holistic.alerts.models import Gravity, Kind
from holistic.alerts.raising import clear_alerts, raise_alert
from routines.models import Assessment
from routines.readiness.rule_outcomes import RuleOutcome, outcomes

SOURCE = "assessment"


def follow_verdict(verdict: Verdict) -> None:
    update_alerts(Assessment.objects.filter(verdict=verdict))


def update_alerts(rows: QuerySet[Assessment]) -> None:
    for outcome in outcomes(rows.select_related("member", "seed", "verdict")):
        with member_transaction(outcome.assessment.member):
            _update_alert(outcome)


def _update_alert(outcome: RuleOutcome) -> None:
    row = outcome.assessment
    key = f"{row.seed_id}:{row.days}"
    alert = row.member.alerts.filter(kind=Kind.VERDICT, key=key)
    if not (outcome.is_flagged or outcome.doubt):
        clear_alerts(alert)
        return
    # A note that could not be read is no reason to worry less.
    is_grave = outcome.is_flagged or alert.open().filter(gravity=Gravity.HIGH).exists()
    raise_alert(
        member=row.member,
        kind=Kind.VERDICT,
        key=key,
        summary=f"{outcome}. {outcome.doubt}".strip(),
        gravity=Gravity.HIGH if is_grave else Gravity.MEDIUM,
        evidence=[outcome.verdict, row.error, *_notes_that_bear(row.verdict)],
        source=SOURCE,
        source_id=row.pk,
    )
    Assessment.objects.filter(pk=row.pk).update(alert=alert.first())


def _notes_that_bear(verdict: Verdict | None) -> list[int]:
    """The ids of the notes that were scored or could not be read."""
    if verdict is None:
        return []
    bearing = verdict.readings.filter(Q(fields__isnull=False) | Q(source=Reading.Source.UNREAD))
    return list(bearing.values_list("document", flat=True))
