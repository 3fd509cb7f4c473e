from collections.abc import Mapping
from datetime import datetime

from django.db import transaction

from holistic.accounts.models import Member
from memory.character.backstory import checked_key
from memory.models import Character, Relationship
from memory.models.relationships import RANGES


@transaction.atomic
def change_relationship(
    *,
    member: Member,
    character: Character,
    person_key: str,
    now: datetime,
    changes: Mapping[str, int],
    status: str | None = None,
    event: str | None = None,
    sentiment: str | None = None,
    mentioned: bool = False,
) -> Relationship:
    """Move scores by `changes`, stopping at the ends of their ranges. A new person starts at 0."""
    relationship, _ = Relationship.objects.select_for_update().get_or_create(
        member=member, character=character, person_key=checked_key(person_key, "person_key")
    )
    for score, change in changes.items():
        low, high = RANGES[score]
        setattr(relationship, score, max(low, min(high, getattr(relationship, score) + change)))
    relationship.status = status or relationship.status
    relationship.mentions += mentioned
    relationship.save()
    if event:
        relationship.events.create(text=event, sentiment=sentiment or "", happened_at=now)
    return relationship
