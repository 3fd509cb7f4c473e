"""Storing an event with the change that it tells of."""

from collections.abc import Mapping
from uuid import UUID

from holistic.accounts.models import Member
from holistic.accounts.practice_members import is_practice
from holistic.events.models import Event
from holistic.events.types import EventType


def record_event(
    kind: EventType | str,
    *,
    member: Member | None,
    data: Mapping[str, object],
    subject: UUID | None = None,
) -> None:
    """Call it in the change's transaction, with the member locked. `data` quotes nobody.

    It is one INSERT, which waits for no other writer.
    """
    if member is None or not is_practice(member):
        Event.objects.create(type=EventType(kind), member=member, data=data, subject=subject)
