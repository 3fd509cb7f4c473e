"""Setting a constraint's limits."""

from holistic.accounts.actors import Actor
from holistic.accounts.members import member_transaction
from holistic.alerts.raising import clear_alerts
from holistic.errors import Invalid, NotFound
from memory.facts.editing import FactChange, note_limits
from memory.facts.protection import SetByStaff
from memory.models import Fact
from routines.constraints.alerts import REQUEST, alert_on_dropped, alerts_about, hear_request
from routines.constraints.limits import Limits, combined
from routines.constraints.names import hours_apply_to
from routines.constraints.queries import current_table, floor_of_words, standings_in
from routines.constraints.standing import Standing, is_as_tight
from routines.models import ConstraintReview

LOOSENS = (
    "Only staff can loosen limits that staff set, or those of what may be a medical condition. "
    "They have been asked to. To tighten them, send the present limits with your additions."
)


def standing_of(fact: Fact) -> Standing:
    for standing in standings_in(Fact.objects.filter(pk=fact.pk)):
        return standing
    raise NotFound("This fact is not a current constraint.")


def set_limits(*, actor: Actor, fact: Fact, limits: Limits) -> Standing:
    """Staff's limits replace all others. A member's do so only where they may loosen them."""
    table = current_table()
    if unknown := [h.applies_to for h in limits.hours if not hours_apply_to(h.applies_to, table)]:
        known = "food, exercise, everything, a type of task, or a food or movement in the table"
        raise Invalid({"hours": f"Hours can't apply to “{min(unknown)}”. They apply to {known}."})
    with member_transaction(fact.member):
        before = standing_of(fact)
        if actor.is_staff:
            clear_alerts(alerts_about(fact.member, REQUEST).filter(source_id=str(fact.pk)))
            given = {"staff_limits": limits.as_data(), "member_limits": None, "is_outdated": False}
        elif before.floor is None:
            given = {"staff_limits": None, "member_limits": limits.as_data(), "is_outdated": False}
        elif is_as_tight(limits, before.floor, table):
            given = {"member_limits": limits.as_data()}
        else:
            hear_request(fact)
            given = {}
        if given:
            ConstraintReview.objects.update_or_create(fact=fact, defaults=given)
            note_limits(fact=fact, by_staff=actor.is_staff and bool(limits))
            return standing_of(fact)
    raise SetByStaff(LOOSENS)


def report_dropped_limits(change: FactChange) -> None:
    """A member may forget or reword a medical condition. If that loosens it, a person is told."""
    if change.by_staff or not (
        floor := combined(filter(None, map(floor_of_words, change.removed)))
    ):
        return
    added = standings_in(Fact.objects.filter(pk__in=[fact.pk for fact in change.added]))
    # Only a floor counts, since they could loosen any other limits next.
    if not is_as_tight(
        combined(each.floor for each in added if each.floor), floor, current_table()
    ):
        alert_on_dropped(change.member)


def outdate_reviews(change: FactChange) -> None:
    """Limits that were set for other words still hold, but no longer account for the new ones."""
    new = {fact.pk: (fact.key_match, fact.value_match) for fact in change.added}
    for old in change.removed:
        if new.get(old.pk) not in (None, (old.key_match, old.value_match)):
            reviews = ConstraintReview.objects.filter(fact=old.pk)
            reviews.update(is_outdated=True, is_due=False, proposed_limits=None)
