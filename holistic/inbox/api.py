from typing import Annotated, Any

from django.utils import timezone
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.models import Member
from holistic.api.base import ApiView, ListView
from holistic.api.schemas import NOT_BOOLEAN, Schema, Source, Timestamp, one_of
from holistic.inbox import messages
from holistic.inbox.models import InboxMessage, Sender
from holistic.safety.arguments import meet, screen_values

ON_BEHALF = "A key that is bound to no member acts as a coach, unless this is `member`."


class InboxMessageSchema(Schema):
    id: int
    user_id: Annotated[str, Source("member.user_id")]
    sender: Annotated[str, one_of(Sender.values)]
    author: str = Field(description="The coach's name, if it was written in admin.")
    text: str
    created_at: Timestamp
    edited_at: Timestamp | None
    read_at: Timestamp | None = Field(description="When the other side read it.")


class InboxMessageRequest(Schema):
    text: messages.MessageText
    sender: Sender | None = Field(
        None, description=f"{ON_BEHALF} Its words are screened unless this is `coach`."
    )


class InboxReadRequest(Schema):
    up_to: Annotated[int, Field(ge=0, lt=2**63), NOT_BOOLEAN] | None = Field(
        None, description="The id of the last message that was shown. Default: all of them."
    )
    reader: Sender | None = Field(None, description=ON_BEHALF)


class InboxFilter(filters.FilterSet):  # type: ignore[misc]
    sender = filters.ChoiceFilter(choices=Sender.choices)
    is_unread = filters.BooleanFilter("read_at", "isnull")


@extend_schema(tags=["inbox"])
class InboxView(ApiView):
    queryset: Any = InboxMessage.objects.select_related("member")
    screens_itself = True

    def prepare(self) -> None:
        """A server may be passing on a member's words, unless it says that they are a coach's."""
        data: Any = self.request.data
        sender = Sender.MEMBER if self.api_key.member_id else data.get("sender")
        if sender != Sender.COACH:
            said = screen_values([value for name, value in data.items() if name != "sender"])
            place = messages.PLACE if sender == Sender.MEMBER else messages.UNSIGNED
            if said.finding:
                self.safety = meet(self.api_key.member or self.speaker(), said, place)
        self.refuse_if_over_limit()


class InboxList(ListView, InboxView):
    filterset_class = InboxFilter

    @extend_schema(responses=InboxMessageSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """Messages between a member and their coaches, newest first. It marks none as read."""
        return self.page(self.member.inbox.all(), InboxMessageSchema.dump_many)

    @extend_schema(request=InboxMessageRequest, responses={201: InboxMessageSchema})
    def post(self, request: Request, user_id: str) -> Response:
        """Send a message. If its words raise a concern, the answer also has `safety`."""
        given, now = self.parse(InboxMessageRequest), timezone.now()
        sent = messages.send_message(actor=self.actor, member=self.member, now=now, **dict(given))
        return Response(InboxMessageSchema.dump(sent), status=201)


@extend_schema(tags=["inbox"])
class InboxRead(ApiView):
    @extend_schema(request=InboxReadRequest, responses={204: None})
    def post(self, request: Request, user_id: str) -> Response:
        """Mark the other side's messages as read."""
        given, now = self.parse(InboxReadRequest), timezone.now()
        reader = messages.side_of(self.actor, given.reader)
        messages.mark_read(member=self.member, reader=reader, up_to=given.up_to, now=now)
        return Response(status=204)


class InboxMessageView(InboxView):
    def speaker(self) -> Member:
        message: InboxMessage = self.get_object()
        return message.member

    @extend_schema(responses=InboxMessageSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A message between a member and their coaches."""
        return Response(InboxMessageSchema.dump(self.get_object()))

    @extend_schema(request=InboxMessageRequest, responses=InboxMessageSchema)
    def patch(self, request: Request, pk: int) -> Response:
        """Change a message of your own side. It becomes unread again."""
        message, given = self.get_object(), dict(self.parse(InboxMessageRequest))
        saved = messages.change_message(
            actor=self.actor, message=message, now=timezone.now(), **given
        )
        return Response(InboxMessageSchema.dump(saved))

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a message. A member can delete only their own."""
        messages.delete_message(actor=self.actor, message=self.get_object())
        return Response(status=204)
