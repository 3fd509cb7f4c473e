from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView
from memory.facts.editing import correct_fact, forget_fact
from memory.models import Fact


class FactSerializer(serializers.ModelSerializer[Fact]):
    source_message = serializers.IntegerField(source="source_id", read_only=True, allow_null=True)

    class Meta:
        model = Fact
        fields = ["id", "category", "key", "value", "source_message", "stated_at", "replaced_at"]
        read_only_fields = ["stated_at", "replaced_at"]


class FactsQuery(BaseModel):
    history: bool = False


@extend_schema(tags=["memory"])
class FactsView(ApiView):
    queryset = Fact.objects.none()
    serializer_class = FactSerializer
    filterset_fields = ["category"]
    ordering = ("pk",)

    @extend_schema(
        parameters=[OpenApiParameter("history", bool, description="Add the replaced facts.")],
        responses=FactSerializer(many=True),
    )
    def get(self, request: Request, user_id: str) -> Response:
        """A member's current facts."""
        facts = self.member.facts
        return self.page(facts.all() if self.parse_query(FactsQuery).history else facts.current())


@extend_schema(tags=["memory"])
class FactView(ApiView):
    serializer_class = FactSerializer

    def get_object(self) -> Fact:
        return get_object_or_404(Fact.objects.for_actor(self.actor), pk=self.kwargs["id"])

    def get(self, request: Request, **path: int) -> Response:
        """A fact."""
        return Response(FactSerializer(self.get_object()).data)

    def patch(self, request: Request, **path: int) -> Response:
        """Correct a current fact. It keeps its id and its member; the old value becomes history."""
        fact = self.get_object()
        changes = self.validated(FactSerializer, partial=True)
        return Response(FactSerializer(correct_fact(fact=fact, now=timezone.now(), **changes)).data)

    def delete(self, request: Request, **path: int) -> Response:
        """Forget a fact, with its history."""
        forget_fact(fact=self.get_object(), now=timezone.now())
        return Response(status=204)


urlpatterns = [
    path("user/<str:user_id>/facts", FactsView.as_view()),
    path("facts/<int:id>", FactView.as_view()),
]
