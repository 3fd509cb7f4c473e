"""Issuing, recognising and revoking API keys and members' tokens."""

import hashlib
import secrets
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone

from holistic.accounts.caseloads import has_lapsed
from holistic.accounts.models import ApiKey, Member
from holistic.accounts.validation import validate


def _digest(secret: str) -> str:
    # A key is 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def _with_secret(key: ApiKey) -> tuple[ApiKey, str]:
    secret = f"hol_{secrets.token_urlsafe(32)}"
    key.prefix, key.digest = secret[:10], _digest(secret)
    validate(key)
    key.save()
    return key, secret


def create_key(
    *, name: str, member: Member | None = None, read_only: bool = False
) -> tuple[ApiKey, str]:
    """A new key and its secret, which can't be read back later."""
    return _with_secret(ApiKey(name=name, member=member, read_only=read_only))


def issue_token(
    *,
    name: str,
    member: Member,
    expires_at: datetime,
    read_only: bool = False,
    issued_by: ApiKey | None = None,
    made_by_id: int | None = None,
) -> tuple[ApiKey, str]:
    """A member's key that stops working at `expires_at`, or when `issued_by` is revoked."""
    token = ApiKey(
        name=name, member=member, read_only=read_only, expires_at=expires_at, issued_by=issued_by
    )
    token.made_by_id = made_by_id
    return _with_secret(token)


def working_keys(now: datetime) -> QuerySet[ApiKey]:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=now)
    # The issuer is looked at too, since a token may have been issued while it was being revoked.
    return ApiKey.objects.filter(unexpired, revoked_at=None, issued_by__revoked_at=None)


def find_key(secret: str) -> ApiKey | None:
    keys = working_keys(timezone.now()).select_related("member")
    key = keys.filter(digest=_digest(secret)).first()
    return None if key is None or has_lapsed(key) else key


def revoke_key(*, key: ApiKey, now: datetime) -> None:
    """The tokens that it issued go with it."""
    ApiKey.objects.filter(Q(pk=key.pk) | Q(issued_by=key), revoked_at=None).update(revoked_at=now)
