"""Narrative arcs: what is going on in the character's life."""

from datetime import datetime

from django.db.models import F

from holistic.accounts.models import Member
from holistic.errors import Conflict, NotFound
from memory.character.backstory import checked_key
from memory.models import Arc, ArcEvent, Character


def ongoing_arcs(*, member: Member, character: Character) -> list[Arc]:
    """The latest comes first. A member's own version of an arc hides the shared one."""
    own = Arc.objects.filter(member=member, character=character)
    return list(
        Arc.objects.known_to(member, character)
        .filter(status=Arc.Status.ONGOING)
        .exclude(member=None, key__in=own.values("key"))
        .order_by("-updated_at")
        .prefetch_related("events")
    )


def start_arc(
    *, member: Member, character: Character, key: str, title: str, event: str | None, now: datetime
) -> Arc:
    key = checked_key(key, "arc_key")
    if not Arc.objects.known_to(member, character).filter(key=key).exists():
        arc, created = Arc.objects.get_or_create(
            member=member, character=character, key=key, defaults={"title": title}
        )
        if created:
            return advance_arc(arc, event=event, now=now)
    raise Conflict(f"There is already an arc {key}. Update it, or choose another key.")


def advance_arc(arc: Arc, *, event: str | None, now: datetime) -> Arc:
    if event:
        arc.events.create(text=event, happened_at=now)
        arc.save(update_fields=["updated_at"])
    return arc


def end_arc(arc: Arc, *, status: Arc.Status, outcome: str) -> Arc:
    arc.status, arc.outcome = status, outcome
    arc.save()
    return arc


def arc_to_change(*, member: Member, character: Character, key: str) -> Arc:
    """The member's own ongoing arc, locked. A shared arc is copied, so that nobody else's moves."""
    key = checked_key(key, "arc_key")
    arcs = Arc.objects.known_to(member, character).filter(key=key).select_for_update()
    arc = arcs.order_by(F("member").asc(nulls_last=True)).first()
    if arc is None:
        known = [each.key for each in ongoing_arcs(member=member, character=character)]
        raise NotFound(f"There is no arc {key}.", ongoing=known)
    if arc.status != Arc.Status.ONGOING:
        raise Conflict(f"The arc {key} has ended: it was {arc.status}.")
    if arc.member_id:
        return arc
    own, created = Arc.objects.get_or_create(
        member=member, character=character, key=key, defaults={"title": arc.title}
    )
    if created:
        ArcEvent.objects.bulk_create(
            ArcEvent(arc=own, text=event.text, happened_at=event.happened_at)
            for event in arc.events.all()
        )
    return own
