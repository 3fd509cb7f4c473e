from datetime import datetime
from typing import Annotated
from uuid import UUID

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.schemas import Schema, Source
from routines.models import Trip
from routines.profiles.trips import NewTrip, TripChange, add_trip, change_trip, delete_trip


class TripSchema(Schema):
    id: UUID
    user_id: Annotated[str, Source("member.user_id")]
    timezone: str
    start: Annotated[datetime, Source(lambda trip: trip.start.astimezone(trip.zone))] = Field(
        description="When they arrive, on the trip's own clock."
    )
    end: Annotated[datetime, Source(lambda trip: trip.end.astimezone(trip.zone))] = Field(
        description="When they leave."
    )


@extend_schema(tags=["trips"])
class TripList(ListView):
    queryset = Trip.objects.none()
    ordering = ["start"]

    @extend_schema(responses=TripSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """A member's trips, earliest first."""
        return self.page(self.member.trips.all(), TripSchema.dump_many)

    @extend_schema(request=NewTrip, responses={201: TripSchema})
    def post(self, request: Request, user_id: str) -> Response:
        """Add a stay in another time zone. Today's and later plans are refitted."""
        trip = add_trip(member=self.member, new=self.parse(NewTrip))
        return Response(TripSchema.dump(trip), status=201)


@extend_schema(tags=["trips"])
class TripView(ApiView):
    queryset = Trip.objects.select_related("member")

    @extend_schema(responses=TripSchema)
    def get(self, request: Request, pk: UUID) -> Response:
        """A trip."""
        return Response(TripSchema.dump(self.get_object()))

    @extend_schema(request=TripChange, responses=TripSchema)
    def patch(self, request: Request, pk: UUID) -> Response:
        """Change a trip."""
        trip = change_trip(trip=self.get_object(), change=self.parse(TripChange))
        return Response(TripSchema.dump(trip))

    def delete(self, request: Request, pk: UUID) -> Response:
        """Delete a trip."""
        delete_trip(trip=self.get_object())
        return Response(status=204)
