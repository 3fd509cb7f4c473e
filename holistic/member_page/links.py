"""A link is the page's address and a member's token. Each member has at most one that works."""

from datetime import datetime, timedelta

from django.db.models import QuerySet, Value
from django.db.models.functions import Greatest
from django.urls import reverse

from holistic.accounts.caseloads import lapsed
from holistic.accounts.keys import issue_token, revoke_key, working_keys
from holistic.accounts.members import member_transaction
from holistic.accounts.models import ApiKey, Member
from holistic.errors import Conflict

USUAL_DAYS = 30
NOTICE = timedelta(days=5)


def links_of(member: Member) -> QuerySet[ApiKey]:
    """The rows for which `ApiKey.is_link` holds, whether or not they still work."""
    return member.api_keys.filter(expires_at__isnull=False, issued_by=None)


def make_link(
    *,
    member: Member,
    site: str,
    now: datetime,
    days: int = USUAL_DAYS,
    made_by_id: int | None = None,
) -> str:
    """The token is in the fragment, which a browser sends to no server and in no referrer."""
    with member_transaction(member):
        revoke_link(member=member, now=now)
        _, token = issue_token(
            name="The member",
            member=member,
            expires_at=now + timedelta(days),
            made_by_id=made_by_id,
        )
    return f"{site}{reverse('member_page')}#token={token}"


def revoke_link(*, member: Member, now: datetime) -> None:
    with member_transaction(member):
        for key in links_of(member).filter(revoked_at=None):
            revoke_key(key=key, now=now)


def ending_links(now: datetime) -> QuerySet[ApiKey]:
    """Those that will soon expire, or have expired and not been replaced."""
    ending = ApiKey.objects.filter(issued_by=None, revoked_at=None, expires_at__lt=now + NOTICE)
    return ending.exclude(pk__in=lapsed(ending.filter(expires_at__gt=now)))  # Those can't go on.


def extend_link(*, member: Member, now: datetime) -> None:
    """The member has nothing to do, since their link stays the same. An ended one stays ended."""
    until = Greatest("expires_at", Value(now + timedelta(USUAL_DAYS)))
    own = links_of(member)
    if not (own & working_keys(now)).exclude(pk__in=lapsed(own)).update(expires_at=until):
        raise Conflict("Their link has ended. Make them a new one.")
