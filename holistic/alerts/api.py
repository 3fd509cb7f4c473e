import datetime as dt
from typing import Annotated, Any, Literal

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.alerts.models import Alert, Kind
from holistic.alerts.raising import resolve_alert
from holistic.api.base import ApiView, ListView
from holistic.api.schemas import Schema, Source, Timestamp, one_of


class AlertSchema(Schema):
    id: int
    user_id: Annotated[str, Source("member.user_id")]
    kind: Annotated[str, one_of(Kind.values)]
    summary: str = Field(description="It holds none of the member's words.")
    gravity: Annotated[
        Literal["low", "medium", "high", "urgent"],
        Source(lambda alert: alert.get_gravity_display().lower()),
    ]
    source: str = Field(description="The kind of row that it is about, such as `message`.")
    source_id: str
    created_at: Timestamp
    opened_at: Timestamp = Field(description="When it last opened.")
    resolved_at: dt.datetime | None
    resolved_by: str = Field(description="Empty while it is open, or if its cause went away.")


class AlertFilter(filters.FilterSet):  # type: ignore[misc]
    user_id = filters.CharFilter("member__user_id")
    kind = filters.ChoiceFilter(choices=Kind.choices)
    is_open = filters.BooleanFilter("resolved_at", "isnull")


@extend_schema(tags=["alerts"])
class AlertsView(ApiView):
    staff_only = True
    queryset: Any = Alert.objects.select_related("member")


class AlertList(ListView, AlertsView):
    filterset_class = AlertFilter

    @extend_schema(responses=AlertSchema)
    def get(self, request: Request) -> Response:
        """Alerts, newest first."""
        return self.page(self.get_queryset(), AlertSchema.dump_many)


class AlertView(AlertsView):
    @extend_schema(responses=AlertSchema)
    def get(self, request: Request, pk: int) -> Response:
        """An alert."""
        return Response(AlertSchema.dump(self.get_object()))


class ResolveView(AlertsView):
    @extend_schema(responses=AlertSchema)
    def post(self, request: Request, pk: int) -> Response:
        """Close an alert until it gets worse. One that is closed is returned as it is."""
        return Response(AlertSchema.dump(resolve_alert(actor=self.actor, alert=self.get_object())))
