from typing import Annotated, Any

from django.core.files import File
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route, job_with, query
from holistic.api.schemas import Schema, Timestamp, one_of
from holistic.safety.replies import safety_of
from holistic.web.body_limits import MB
from memory.messages.editing import delete_message
from memory.messages.importing import MessageImport, import_messages, queue_import, screen_newest
from memory.models import Message


class MessageSchema(Schema):
    id: int
    external_id: str
    conversation: str
    speaker: str
    role: Annotated[str, one_of(Message.Role.values)]
    text: str
    sent_at: Timestamp


class MessagesQuery(Schema):
    newest_first: bool = False


class MessagesImported(BaseModel):
    imported: int
    skipped: int


@extend_schema(tags=["memory"])
class MessagesView(ListView):
    queryset = Message.objects.none()
    filterset_fields = ["conversation", "external_id", "role"]
    ordering = ("sent_at", "pk")
    max_body_bytes = 32 * MB
    screens_itself = True

    def prepare(self) -> "File[Any]":
        given = self.parse(MessageImport)
        if referral := screen_newest(actor=self.actor, user_id=self.kwargs["user_id"], given=given):
            self.safety = safety_of(referral)
        self.refuse_if_over_limit()
        return given.as_file()

    @extend_schema(parameters=query(MessagesQuery), responses=MessageSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """A member's messages, imported and from chat, oldest first."""
        if self.parse_query(MessagesQuery).newest_first:
            self.ordering = ("-sent_at", "-pk")
        return self.page(self.member.messages.defer("embedding"), MessageSchema.dump_many)

    @job_route(MessageImport, job_with("MessageImportJob", MessagesImported, kind=import_messages))
    def post(self, request: Request, user_id: str) -> Response:
        """Import messages. One bad message refuses them all, and its index is named."""
        return JobResponse(queue_import(actor=self.actor, member=self.member, file=self.upload()))


@extend_schema(tags=["memory"])
class MessageView(ApiView):
    queryset = Message.objects.all()

    @extend_schema(responses=MessageSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A message."""
        return Response(MessageSchema.dump(self.get_object()))

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a message. Facts learned from it stay."""
        delete_message(message=self.get_object())
        return Response(status=204)
