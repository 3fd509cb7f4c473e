"""Finding, creating and changing members."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import transaction

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.accounts.validation import validate
from holistic.errors import NotFound

_zone_listeners: list[Callable[[Member], object]] = []


def on_zone_change(listener: Callable[[Member], object]) -> None:
    """It is called inside the transaction that changes a member's home time zone."""
    if listener not in _zone_listeners:
        _zone_listeners.append(listener)


def find_member(*, actor: Actor, user_id: str) -> Member:
    member = Member.objects.for_actor(actor).filter(user_id=user_id).first()
    if member is None:
        raise NotFound("There is no such member.")
    return member


def ensure_member(*, actor: Actor, user_id: str) -> Member:
    """The member that a write names, created if they are new."""
    try:
        return find_member(actor=actor, user_id=user_id)
    except NotFound:
        if actor.member_id is not None:
            raise
    validate(Member(user_id=user_id))
    member, is_new = Member.objects.get_or_create(user_id=user_id)
    # One who is not new may be another coach's.
    return member if is_new else find_member(actor=actor, user_id=user_id)


def lock_member(member: Member) -> None:
    """Hold the member's row until the transaction ends. Others may still refer to it."""
    if not Member.objects.select_for_update(no_key=True).filter(pk=member.pk).first():
        raise NotFound("This member no longer exists.")


def lock_member_if_known(user_id: str) -> Member | None:
    return Member.objects.select_for_update(no_key=True).filter(user_id=user_id).first()


@contextmanager
def member_transaction(member: Member | None) -> Iterator[None]:
    """A transaction for a member's data. Their erasure comes wholly before it, or wholly after.

    Take this lock before any other: erasure does, so the two can't deadlock.
    """
    with transaction.atomic():
        if member is not None:
            lock_member(member)
        yield


def update_member(
    *,
    member: Member,
    name: str | None = None,
    timezone: str | None = None,
    country: str | None = None,
) -> Member:
    changes = {"name": name, "timezone": timezone, "country": country}
    fields = [field for field, value in changes.items() if value is not None]
    old_zone = member.timezone
    for field in fields:
        setattr(member, field, changes[field])
    validate(member)
    with member_transaction(member):
        member.save(update_fields=fields)
        if member.timezone != old_zone:
            for listener in _zone_listeners:
                listener(member)
    return member
