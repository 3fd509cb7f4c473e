from typing import Any
from uuid import UUID

from django.core.files import File
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView
from holistic.api.job_responses import JobResponse
from holistic.api.job_streams import wants_stream
from holistic.api.openapi import job_route, job_with, upload_body
from holistic.api.parsers import BoundedJSONParser
from holistic.errors import Invalid
from holistic.jobs.streams import open_stream
from holistic.llm.quota import past_quota
from holistic.safety.screen.screening import screen
from memory.chat.response_fields import BoardState, TurnResult
from memory.chat.saved_game import board_state, current_board, save_board
from memory.chat.selfies import draw_selfie
from memory.chat.starting import MAX_FILE_BYTES, start_turn
from memory.chat.tic_tac_toe import Board
from memory.chat.turns import take_turn
from memory.models import Attachment


class ChatMessage(BaseModel):
    message: str = Field("", description="It may be left out only when there is a file.")


class Selfie(BaseModel):
    id: UUID
    content_type: str
    url: str


SELFIE_JOB = job_with("SelfieJob", Selfie, kind=draw_selfie)


@extend_schema(tags=["chat"])
class ChatView(ApiView):
    parser_classes = [BoundedJSONParser, MultiPartParser]
    max_file_bytes = MAX_FILE_BYTES
    screens_itself = True

    def prepare(self) -> "File[Any] | None":
        """A message with a concern is answered, whatever would refuse another."""
        data: Any = self.request.data
        message = data.get("message")
        self.said = screen(message if isinstance(message, str) else "")
        self.refusal = self.over_limit
        try:
            self.refuse_unknown_input()
            self.parse(ChatMessage)
        except Invalid as invalid:
            self.refusal = self.refusal or invalid
        may_be_heard = self.over_limit and "file" in self.request.FILES
        if self.refusal and not (self.said.finding or may_be_heard):
            raise self.refusal
        return super().prepare()

    @job_route(
        {"application/json": ChatMessage, **upload_body(message={"type": "string"})},
        job_with("ChatJob", TurnResult, kind=take_turn),
    )
    def post(self, request: Request, user_id: str) -> JobResponse:
        """Take a turn in the member's chat. With `Accept: text/event-stream`, the reply streams."""
        job = start_turn(
            actor=self.actor,
            member=self.member,
            said=self.said,
            upload=self.upload() if "file" in request.FILES else None,
            over_limit=self.refusal or past_quota(self.actor),
        )
        if wants_stream(request):
            open_stream(job)
        return JobResponse(job)


@extend_schema(tags=["chat"])
class BoardView(ApiView):
    @extend_schema(responses=BoardState)
    def get(self, request: Request, user_id: str) -> Response:
        """The game of tic-tac-toe in progress."""
        board = current_board(member=self.member, now=timezone.now())
        return Response(board_state(board).model_dump())

    def delete(self, request: Request, user_id: str) -> Response:
        """Give up the game in progress."""
        save_board(Board(), member=self.member, now=timezone.now())
        return Response(status=204)


@extend_schema(tags=["chat"])
class AttachmentView(ApiView):
    @extend_schema(responses={(200, "image/*"): bytes, (200, "audio/*"): bytes})
    def get(self, request: Request, pk: UUID) -> HttpResponse:
        """A picture or recording from a turn."""
        attachment = get_object_or_404(Attachment.objects.for_actor(self.actor), pk=pk)
        return HttpResponse(bytes(attachment.content), content_type=attachment.content_type)
