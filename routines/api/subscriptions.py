from typing import Annotated
from uuid import UUID

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route, job_with
from holistic.api.schemas import Omittable, Schema, Source, Timestamp, for_patch
from routines.calendars.refreshing import refresh_calendar, request_refresh
from routines.calendars.subscriptions import OwnEmail, change_subscription, subscribe, unsubscribe
from routines.common.field_types import Name
from routines.models import Subscription


class NewCalendar(Schema):
    url: str = Field(description="Its https or webcal address. It is a secret, and never shown.")
    name: Omittable[Name] = Field(None, description="Default: the server's name.")
    email: OwnEmail = ""


class CalendarChange(for_patch(NewCalendar)):  # type: ignore[misc]
    """A new `url` or `email` starts a refresh."""


def _age(subscription: Subscription) -> int | None:
    since = subscription.refreshed_at
    return int((timezone.now() - since).total_seconds()) if since else None


class CalendarSchema(Schema):
    id: UUID
    user_id: Annotated[str, Source("member.user_id")]
    name: str
    host: str
    email: str
    events: Annotated[int, Source("events_read")] = Field(description="A series counts once.")
    left_out: list[str] = Field(description="What could not be read, and why.")
    refreshed_at: Timestamp | None = Field(description="When a refresh last succeeded.")
    age_seconds: Annotated[int | None, Source(_age)] = Field(description="The time since then.")
    checked_at: Timestamp | None = Field(description="When a refresh was last tried.")
    error: Annotated[str | None, Source(lambda row: row.error or None)] = Field(
        description="Why the last try failed. The events are then those of `refreshed_at`."
    )
    created_at: Timestamp


class CalendarRefreshed(BaseModel):
    events: int
    added: int
    updated: int
    removed: int
    left_out: list[str]


@extend_schema(tags=["calendar"])
class SubscriptionList(ListView):
    queryset = Subscription.objects.none()
    ordering = ["created_at"]

    @extend_schema(responses=CalendarSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """The calendars to which a member subscribes."""
        return self.page(self.member.subscriptions.all(), CalendarSchema.dump_many)

    @extend_schema(request=NewCalendar, responses={201: CalendarSchema})
    def post(self, request: Request, user_id: str) -> Response:
        """Subscribe to a calendar. It is fetched at once, in the background."""
        new = self.parse(NewCalendar).sent()
        subscription = subscribe(actor=self.actor, member=self.member, **new)
        return Response(CalendarSchema.dump(subscription), status=201)


@extend_schema(tags=["calendar"])
class SubscriptionView(ApiView):
    queryset = Subscription.objects.select_related("member")

    @extend_schema(responses=CalendarSchema)
    def get(self, request: Request, pk: UUID) -> Response:
        """A subscribed calendar, and how old its copy is."""
        return Response(CalendarSchema.dump(self.get_object()))

    @extend_schema(request=CalendarChange, responses=CalendarSchema)
    def patch(self, request: Request, pk: UUID) -> Response:
        """Rename a calendar, or give its new address."""
        found, changes = self.get_object(), self.parse(CalendarChange).sent()
        changed = change_subscription(actor=self.actor, subscription=found, **changes)
        return Response(CalendarSchema.dump(changed))

    def delete(self, request: Request, pk: UUID) -> Response:
        """Unsubscribe, which deletes the calendar's events."""
        unsubscribe(subscription=self.get_object())
        return Response(status=204)


class RefreshView(ApiView):
    queryset = Subscription.objects.select_related("member")

    @job_route(
        None,
        job_with("CalendarRefreshJob", CalendarRefreshed, kind=refresh_calendar),
        tags=["calendar"],
    )
    def post(self, request: Request, pk: UUID) -> JobResponse:
        """Fetch the calendar now. If that fails, so does the job, and the last good copy stays."""
        return JobResponse(request_refresh(actor=self.actor, subscription=self.get_object()))
