from typing import Annotated

from django.http import StreamingHttpResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import AfterValidator, Field, StrictBool
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.caseloads import MAX_COACHES, MAX_TAGS, change_standing
from holistic.accounts.members import update_member
from holistic.api.base import ApiView
from holistic.api.schemas import Schema, Source, for_patch, trimmed
from holistic.countries import country_code
from holistic.errors import Forbidden
from holistic.privacy.erasure import erase_member
from holistic.privacy.export import export_response

COUNTRY = "ISO 3166-1 alpha-2, for helplines. If it is empty, the time zone's country is used."
COACHES = "Staff usernames. With none, every coach sees the member."
IS_ACTIVE = "False pauses the member, who then gets no plans and raises no drop-off alerts."
STANDING = ("coaches", "tags", "is_active")


class MemberSchema(Schema):
    user_id: str = Field(description="The id that your own programs use for this person.")
    name: str
    timezone: str = Field(description="An IANA name, such as Europe/Paris.")
    country: str = Field(description=COUNTRY)
    coaches: Annotated[
        list[str], Source(lambda member: sorted(each.username for each in member.coaches.all()))
    ] = Field(description=COACHES)
    tags: Annotated[list[str], Source(lambda member: [tag.name for tag in member.tags.all()])]
    is_active: bool = Field(description=IS_ACTIVE)


@for_patch
class MemberRequest(Schema):
    name: Annotated[str, trimmed(200, allow_blank=True)]
    timezone: Annotated[str, trimmed(64)] = Field(description="An IANA name, such as Europe/Paris.")
    country: Annotated[str | None, AfterValidator(lambda text: country_code(text or ""))] = Field(
        description=COUNTRY
    )
    coaches: Annotated[list[str], Field(max_length=MAX_COACHES)] = Field(description=COACHES)
    tags: Annotated[list[str], Field(max_length=MAX_TAGS)]
    is_active: StrictBool = Field(description=IS_ACTIVE)


@extend_schema(tags=["members"])
class MemberView(ApiView):
    stores_member = True

    @extend_schema(responses=MemberSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """A member."""
        return Response(MemberSchema.dump(self.member))

    @extend_schema(request=MemberRequest, responses=MemberSchema)
    def patch(self, request: Request, user_id: str) -> Response:
        """Change a member, creating one who is new."""
        changes = self.parse(MemberRequest).sent()
        standing = {name: changes.pop(name, None) for name in STANDING}
        if "user_id" in request.data:
            # The whole member was sent back, so only what differs is being set.
            shown = MemberSchema.dump(self.member)
            standing = {name: value for name, value in standing.items() if value != shown[name]}
        change_standing(actor=self.actor, member=self.member, **standing)
        return Response(MemberSchema.dump(update_member(member=self.member, **changes)))

    def delete(self, request: Request, user_id: str) -> Response:
        """Erase a member and everything stored about them. It can't be undone."""
        if self.api_key.is_link:
            # A Coach may make a link but may not erase, and a link may be passed on by mistake.
            raise Forbidden("A link to a member's page can't erase them. Ask their coach.")
        erase_member(member=self.member)
        return Response(status=204)


@extend_schema(tags=["members"])
class ExportView(ApiView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, user_id: str) -> StreamingHttpResponse:
        """Everything stored about a member: their own fields, then a list for each kind of row."""
        return export_response(member=self.member, now=timezone.now())
