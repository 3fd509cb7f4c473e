"""Adding, changing and deleting the calendars to which a member subscribes."""

from typing import Annotated

from django.db import transaction
from django.utils import timezone
from pydantic import Field

from holistic.accounts.actors import Actor
from holistic.accounts.members import lock_member
from holistic.accounts.models import Member
from holistic.accounts.validation import validate
from holistic.errors import Conflict, NotFound
from holistic.outbound.sealing import seal, unseal
from routines.calendars.maintenance import series_changed
from routines.calendars.refreshing import request_refresh
from routines.calendars.secret_addresses import checked_address
from routines.models.subscriptions import Subscription
from routines.profiles.refit import request_refit

MAX_SUBSCRIPTIONS = 20

OwnEmail = Annotated[
    str,
    Field(
        max_length=254,
        pattern=r"^([^@\s]+@[^@\s]+)?$",
        description="The member's address in invitations, if the calendar does not tell it.",
    ),
]


@transaction.atomic
def subscribe(
    *, actor: Actor, member: Member, url: str, name: str = "", email: str = ""
) -> Subscription:
    """Its first refresh is queued."""
    lock_member(member)
    subscription = Subscription(member=member, email=email, due_at=timezone.now())
    url, subscription.host = check_new_address(subscription, url)
    subscription.sealed_url, subscription.name = seal(url), name or subscription.host[:80]
    validate(subscription)
    subscription.save()
    request_refresh(actor=actor, subscription=subscription)
    return subscription


@transaction.atomic
def change_subscription(
    *,
    actor: Actor,
    subscription: Subscription,
    url: str | None = None,
    name: str | None = None,
    email: str | None = None,
) -> Subscription:
    """With a new address, the events stay until that address has been read."""
    subscription = _locked(subscription)
    before = subscription.reading
    if url is not None:
        url, subscription.host = check_new_address(subscription, url)
        subscription.sealed_url = seal(url)
    subscription.name = name or subscription.name
    subscription.email = subscription.email if email is None else email
    validate(subscription)
    if must_read := subscription.reading != before:
        subscription.etag = subscription.last_modified = subscription.fingerprint = ""
        subscription.is_slow = False
    subscription.save()
    if must_read:
        request_refresh(actor=actor, subscription=subscription)
    return subscription


@transaction.atomic
def unsubscribe(*, subscription: Subscription) -> None:
    """Its events go with it."""
    _locked(subscription).delete()
    series_changed(subscription.member)
    request_refit(subscription.member, "a calendar was removed")


def check_new_address(subscription: Subscription, url: str) -> tuple[str, str]:
    """The address to ask, and its host."""
    url, host = checked_address(url)
    others = Subscription.objects.filter(member=subscription.member).exclude(pk=subscription.pk)
    if len(others) >= MAX_SUBSCRIPTIONS:
        raise Conflict(f"A member can subscribe to {MAX_SUBSCRIPTIONS} calendars.")
    for other in others:
        if unseal(other.sealed_url) == url:
            raise Conflict(f"The member already subscribes to this address, as “{other}”.")
    return url, host


def _locked(subscription: Subscription) -> Subscription:
    lock_member(subscription.member)
    if current := Subscription.objects.filter(pk=subscription.pk).first():
        return current
    raise NotFound("The calendar has been deleted.")
