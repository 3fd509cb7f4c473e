from typing import Annotated, Any

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from pydantic import BeforeValidator, Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.openapi import query
from holistic.api.schemas import Schema, Timestamp, for_patch, one_of, trimmed
from holistic.errors import Problem
from holistic.events.models import Event, EventCounter, Webhook
from holistic.events.numbering import number_events
from holistic.events.schemas import AppEventSchema
from holistic.events.types import EventType
from holistic.events.webhooks import add_webhook, change_webhook, delete_webhook
from holistic.outbound.addresses import MAX_URL

EXPIRED = "Events after this one have been deleted. Read your data afresh, and leave out `after`."


class Cursor(Schema):
    after: Annotated[
        int,
        Field(ge=0, lt=2**63, description="The `id` of the last event that you have."),
        BeforeValidator(lambda given: given or 0),
    ] = 0


class EventFilter(filters.FilterSet):  # type: ignore[misc]
    user_id = filters.CharFilter("member__user_id")
    type = filters.ChoiceFilter(choices=[(each.value, each.value) for each in EventType])


@extend_schema(tags=["events"])
class EventList(ListView):
    queryset = Event.objects.select_related("member")
    filterset_class = EventFilter
    ordering = ["number"]

    @extend_schema(responses=AppEventSchema, parameters=query(Cursor))
    def get(self, request: Request) -> Response:
        """What has happened, oldest first. A member's key gets only their own."""
        after = self.parse_query(Cursor).after
        while number_events():
            pass
        page = self.page(self.get_queryset().filter(number__gt=after), AppEventSchema.dump_many)
        # It is asked last, since events may be pruned while the page is read.
        if after and EventCounter.objects.filter(pruned__gt=after).exists():
            raise Problem(EXPIRED, code="cursor_expired", status=410)
        return page


class WebhookRequest(Schema):
    url: Annotated[str, trimmed(MAX_URL)]
    events: list[Annotated[str, one_of(EventType)]] = Field(
        [], description="The types to deliver. With none, it gets them all."
    )
    is_active: bool = True


WebhookChange = for_patch(WebhookRequest)


class WebhookSchema(Schema):
    id: int
    url: str
    events: list[str]
    is_active: bool = Field(description="It turns off if its receiver answers 410.")
    created_at: Timestamp


class NewWebhookSchema(WebhookSchema):
    secret: str = Field(description="Verify deliveries with it. It is shown only once.")


@extend_schema(tags=["events"])
class WebhooksView(ApiView):
    staff_only = True
    queryset: Any = Webhook.objects.all()


class WebhookList(ListView, WebhooksView):
    @extend_schema(responses=WebhookSchema)
    def get(self, request: Request) -> Response:
        """Webhooks, newest first."""
        return self.page(self.get_queryset(), WebhookSchema.dump_many)

    @extend_schema(request=WebhookRequest, responses={201: NewWebhookSchema})
    def post(self, request: Request) -> Response:
        """Have events sent to an address, as Standard Webhooks describes."""
        webhook, secret = add_webhook(**self.parse(WebhookRequest).sent())
        body = NewWebhookSchema.dump(webhook, secret=secret)
        return Response(body, status=201, headers={"Cache-Control": "no-store"})


class WebhookView(WebhooksView):
    @extend_schema(responses=WebhookSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A webhook."""
        return Response(WebhookSchema.dump(self.get_object()))

    @extend_schema(request=WebhookChange, responses=WebhookSchema)
    def patch(self, request: Request, pk: int) -> Response:
        """Change a webhook's address or types, or turn it off. It keeps its secret."""
        changed = change_webhook(webhook=self.get_object(), **self.parse(WebhookChange).sent())
        return Response(WebhookSchema.dump(changed))

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a webhook, with the deliveries that are still waiting."""
        delete_webhook(webhook=self.get_object())
        return Response(status=204)
