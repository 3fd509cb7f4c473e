from typing import Annotated

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView
from holistic.api.openapi import query
from holistic.api.paging import CursorPaging
from holistic.api.schemas import FormSchema, Schema, Source, Timestamp, trimmed
from memory.recall.search import MAX_QUERY, recall


class RecallQuery(FormSchema):
    q: Annotated[str, trimmed(MAX_QUERY)] = Field(description="Plain words, with no operators.")
    limit: int = Field(10, ge=1, description=f"At most {CursorPaging.max_page_size} are given.")


class HitSchema(Schema):
    id: Annotated[int, Source("message.pk")]
    external_id: Annotated[str, Source("message.external_id")]
    speaker: Annotated[str, Source("message.speaker")]
    role: Annotated[str, Source("message.role")]
    text: Annotated[str, Source("message.text")]
    sent_at: Annotated[Timestamp, Source("message.sent_at")]
    score: float = Field(description="Comparable within one answer only.")


class RecalledSchema(Schema):
    results: Annotated[list[HitSchema], Source("hits")]
    words_only: str | None = Field(description="Why the search was by words alone, if it was.")


class RecallView(ApiView):
    @extend_schema(tags=["memory"], parameters=query(RecallQuery), responses=RecalledSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """Search a member's messages by words and meaning, best first."""
        asked = self.parse_query(RecallQuery)
        recalled = recall(
            member=self.member,
            query=asked.q,
            limit=min(asked.limit, CursorPaging.max_page_size),
            now=timezone.now(),
        )
        return Response(RecalledSchema.dump(recalled))
