from datetime import date

from django.http import HttpResponse
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.models import Member
from holistic.api.base import ApiView
from routines.calendars.feed_address import issue_secret, member_with_secret, revoke_secret

_feed_route = extend_schema(
    tags=["calendar"],
    responses={(200, "text/calendar"): str},
    parameters=[OpenApiParameter(name, date) for name in ("start", "end")],
)


class Dates(BaseModel):
    start: date = date.min
    end: date = date.max


class FeedAddress(BaseModel):
    url: str = Field(description="Anyone who has it can read the plans. It is shown only once.")


def _feed(member: Member, dates: Dates) -> HttpResponse:
    from routines.calendars.feed import feed_of  # icalendar is slow to load.

    return HttpResponse(
        feed_of(member, first=dates.start, last=dates.end),
        content_type="text/calendar; charset=utf-8",
        headers={"Cache-Control": "private, no-cache"},
    )


class FeedView(ApiView):
    @_feed_route
    def get(self, request: Request, user_id: str) -> HttpResponse:
        """The member's plans as iCalendar."""
        return _feed(self.member, self.parse_query(Dates))


class SecretFeedView(ApiView):
    authentication_classes = ()
    permission_classes = ()

    @_feed_route
    def get(self, request: Request, secret: str) -> HttpResponse:
        """A member's plans as iCalendar, for calendar apps, which can't send a key."""
        return _feed(member_with_secret(secret), self.parse_query(Dates))


@extend_schema(tags=["calendar"])
class FeedAddressView(ApiView):
    @extend_schema(responses={201: FeedAddress})
    def post(self, request: Request, user_id: str) -> Response:
        """Issue the feed's secret address. An earlier one stops working."""
        address = reverse("secret-feed", args=[issue_secret(member=self.member)])
        return Response({"url": request.build_absolute_uri(address)}, status=201)

    def delete(self, request: Request, user_id: str) -> Response:
        """Revoke the feed's secret address."""
        revoke_secret(member=self.member)
        return Response(status=204)
