"""Issuing, recognising and revoking API keys."""

import hashlib
import secrets
from datetime import datetime

from holistic.accounts.models import ApiKey, Member
from holistic.accounts.validation import validate


def _digest(secret: str) -> str:
    # A key is 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def create_key(
    *, name: str, member: Member | None = None, read_only: bool = False
) -> tuple[ApiKey, str]:
    """A new key and its secret, which can't be read back later."""
    secret = f"hol_{secrets.token_urlsafe(32)}"
    key = ApiKey(
        name=name, member=member, read_only=read_only, prefix=secret[:10], digest=_digest(secret)
    )
    validate(key)
    key.save()
    return key, secret


def find_key(secret: str) -> ApiKey | None:
    return ApiKey.objects.filter(digest=_digest(secret), revoked_at=None).first()


def revoke_key(*, key: ApiKey, now: datetime) -> None:
    ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=now)
