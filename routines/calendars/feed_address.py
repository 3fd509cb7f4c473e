"""The secret address that serves a member's calendar feed."""

import secrets
from hashlib import sha256

from holistic.accounts.caseloads import has_lapsed
from holistic.accounts.models import Member
from holistic.errors import NotFound
from routines.models.calendars import CalendarFeed


def issue_secret(*, member: Member, made_by_id: int | None = None) -> str:
    """A new secret, which can't be read back later. The old one stops working."""
    secret = secrets.token_urlsafe(32)
    fields = {"digest": _digest(secret), "made_by_id": made_by_id}
    CalendarFeed.objects.update_or_create(member=member, defaults=fields)
    return secret


def revoke_secret(*, member: Member) -> None:
    CalendarFeed.objects.filter(member=member).delete()


def member_with_secret(secret: str) -> Member:
    feed = CalendarFeed.objects.filter(digest=_digest(secret)).select_related("member").first()
    if feed is None or has_lapsed(feed):
        raise NotFound("There is no such feed. Its address may have been revoked.")
    return feed.member


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
