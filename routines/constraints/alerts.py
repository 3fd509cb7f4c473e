"""Alerts about constraints. They hold none of a fact's words, so none outlives it."""

from uuid import uuid4

from holistic.accounts.models import Member
from holistic.alerts.models import AlertQuerySet, Gravity, Kind
from holistic.alerts.raising import clear_alerts, raise_alert
from memory.models import Fact
from routines.common.choices import Effort
from routines.constraints.standing import Standing
from routines.models import ConstraintReview

SOURCE = "constraint"
REVIEW, REQUEST, BREACH = "review", "request", "breach"


def alerts_about(member: Member, cause: str) -> AlertQuerySet:
    """Each one's key is its cause and its fact's id."""
    return member.alerts.filter(kind=Kind.CONSTRAINT, key__startswith=f"{cause}:")


def alert_on_reviews(member: Member, standings: list[Standing]) -> None:
    """Given all of the member's constraints, ask for the reviews that are due, and no others."""
    due = {f"{REVIEW}:{each.id}": each for each in standings if each.doubt}
    clear_alerts(alerts_about(member, REVIEW).exclude(key__in=due))
    requests = [f"{REQUEST}:{each.id}" for each in standings]
    clear_alerts(alerts_about(member, REQUEST).exclude(key__in=requests))
    # Admin lists and filters constraints by these rows.
    reviews = ConstraintReview.objects.filter(fact__member=member)
    reviews.exclude(pk__in=[each.id for each in standings]).delete()
    listed = dict(reviews.values_list("pk", "is_due"))
    for each in standings:
        if listed.get(each.id) != bool(each.doubt):
            reviews.update_or_create(fact_id=each.id, defaults={"is_due": bool(each.doubt)})
    for key, each in due.items():
        if not listed.get(each.id):
            _ask_for_review(member, key, each)


def _ask_for_review(member: Member, key: str, standing: Standing) -> None:
    is_grave = standing.reading.is_medical or standing.limits.max_effort == Effort.NONE
    raise_alert(
        member=member,
        kind=Kind.CONSTRAINT,
        key=key,
        summary="A constraint needs review. Until then, their plans are cautious.",
        gravity=Gravity.HIGH if is_grave else Gravity.MEDIUM,
        evidence=[uuid4()],
        source=SOURCE,
        source_id=standing.id,
    )


def alert_on_dropped(member: Member) -> None:
    """It names neither the constraint nor its limits, which would say what was forgotten."""
    raise_alert(
        member=member,
        kind=Kind.CONSTRAINT,
        key="dropped",
        summary="They removed or reworded what may be a medical condition, so plans no longer keep "
        "to its limits. Ask them about it.",
        gravity=Gravity.HIGH,
        evidence=[uuid4()],
    )


def hear_request(fact: Fact) -> None:
    """Each new request opens the alert again."""
    raise_alert(
        member=fact.member,
        kind=Kind.CONSTRAINT,
        key=f"{REQUEST}:{fact.pk}",
        summary="They asked to remove or loosen a constraint that only staff can change.",
        gravity=Gravity.MEDIUM,
        evidence=[uuid4()],
        source=SOURCE,
        source_id=fact.pk,
    )
