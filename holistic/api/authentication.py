"""Who is calling, and whether their key allows the call."""

from typing import Any

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from holistic.accounts.keys import find_key
from holistic.accounts.models import ApiKey
from holistic.errors import Forbidden


def sent_secret(request: Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return (token if scheme.lower() == "bearer" else request.headers.get("X-API-Key", "")).strip()


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, ApiKey] | None:
        secret = sent_secret(request)
        if not secret:
            return None
        key = find_key(secret)
        if key is None:
            raise AuthenticationFailed("The API key is unknown, has expired or has been revoked.")
        return None, key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyPermission(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        key = request.auth
        if not isinstance(key, ApiKey):
            raise NotAuthenticated("Send an API key: `Authorization: Bearer KEY` or `X-API-Key`.")
        if view.staff_only and key.member_id is not None:
            raise Forbidden("A key bound to a member can't reach staff resources.")
        if key.read_only and view.writes and request.method not in SAFE_METHODS:
            raise Forbidden("This key is read-only.")
        return True
