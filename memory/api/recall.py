from typing import Any

from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView
from holistic.api.paging import CursorPaging
from memory.recall.search import MAX_QUERY, recall


class RecallQuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(max_length=MAX_QUERY, help_text="Plain words, with no operators.")
    limit = serializers.IntegerField(
        min_value=1, default=10, help_text=f"At most {CursorPaging.max_page_size} are given."
    )


class HitSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="message.pk")
    external_id = serializers.CharField(source="message.external_id")
    speaker = serializers.CharField(source="message.speaker")
    role = serializers.CharField(source="message.role")
    text = serializers.CharField(source="message.text")
    sent_at = serializers.DateTimeField(source="message.sent_at")
    score = serializers.FloatField(help_text="Comparable within one answer only.")


class RecalledSerializer(serializers.Serializer[Any]):
    results = HitSerializer(source="hits", many=True)
    words_only = serializers.CharField(
        allow_null=True, help_text="Why the search was by words alone, if it was."
    )


class RecallView(ApiView):
    @extend_schema(
        tags=["memory"], parameters=[RecallQuerySerializer], responses=RecalledSerializer
    )
    def get(self, request: Request, user_id: str) -> Response:
        """Search a member's messages by words and meaning, best first."""
        asked = RecallQuerySerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        recalled = recall(
            member=self.member,
            query=asked.validated_data["q"],
            limit=min(asked.validated_data["limit"], CursorPaging.max_page_size),
            now=timezone.now(),
        )
        return Response(RecalledSerializer(recalled).data)


urlpatterns = [path("user/<str:user_id>/recall", RecallView.as_view())]
