from datetime import timedelta
from typing import Annotated

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.keys import issue_token, revoke_key, working_keys
from holistic.accounts.models import ApiKey
from holistic.api.base import ApiView, ListView
from holistic.api.schemas import NOT_BOOLEAN, Schema, Timestamp

MAX_TOKEN_SECONDS = 30 * 24 * 3600


class NewTokenRequest(Schema):
    expires_in: Annotated[int, Field(ge=1, le=MAX_TOKEN_SECONDS), NOT_BOOLEAN] = Field(
        3600, description="In seconds."
    )
    read_only: bool = False


class TokenSchema(Schema):
    id: int = Field(description="`DELETE /api/keys/{id}` revokes it.")
    read_only: bool
    created_at: Timestamp
    expires_at: Timestamp


class IssuedTokenSchema(TokenSchema):
    token: str = Field(description="Send it as you would a key. It is shown only once.")


@extend_schema(tags=["members"])
class TokensView(ListView):
    staff_only = True
    queryset = ApiKey.objects.none()

    @extend_schema(responses=TokenSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """A member's tokens that still work, newest first."""
        tokens = working_keys(timezone.now()).filter(member=self.member).exclude(expires_at=None)
        return self.page(tokens, TokenSchema.dump_many)

    @extend_schema(request=NewTokenRequest, responses={201: IssuedTokenSchema})
    def post(self, request: Request, user_id: str) -> Response:
        """Issue a short-lived key that reaches only this member, for their phone or browser."""
        asked = self.parse(NewTokenRequest)
        token, secret = issue_token(
            name=self.api_key.name,
            member=self.member,
            expires_at=timezone.now() + timedelta(seconds=asked.expires_in),
            read_only=asked.read_only,
            issued_by=self.api_key,
        )
        body = IssuedTokenSchema.dump(token, token=secret)
        return Response(body, status=201, headers={"Cache-Control": "no-store"})


@extend_schema(tags=["members"])
class KeyView(ApiView):
    def delete(self, request: Request, pk: int) -> Response:
        """Revoke a token, or a key with its tokens. A member's key can revoke only itself."""
        keys = ApiKey.objects.filter(**{} if self.actor.is_staff else {"pk": self.api_key.pk})
        revoke_key(key=get_object_or_404(keys, pk=pk), now=timezone.now())
        return Response(status=204)
