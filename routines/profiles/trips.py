"""Adding, changing and deleting a member's trips."""

from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.accounts.travel import ZoneAt
from holistic.api.schemas import Omittable
from holistic.errors import Conflict, Invalid, NotFound
from routines.common.field_types import Moment, ZoneName
from routines.models import Trip
from routines.profiles.refit import request_refit
from routines.timing import trips
from routines.timing.local_time import Span, zoned

MAX_TRIPS = 1_000

_ZONE = "An IANA name, such as Asia/Tokyo."
_START = "When they arrive. With no offset, it is on the trip's own clock."
_END = "When they leave, likewise."


class NewTrip(BaseModel):
    model_config = ConfigDict(extra="forbid")

    timezone: ZoneName = Field(description=_ZONE)
    start: Moment = Field(description=_START)
    end: Moment = Field(description=_END)


class TripChange(BaseModel):
    """A field left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    timezone: Omittable[ZoneName] = Field(None, description=_ZONE)
    start: Omittable[Moment] = Field(None, description=_START)
    end: Omittable[Moment] = Field(None, description=_END)


def add_trip(*, member: Member, new: NewTrip) -> Trip:
    with member_transaction(member):
        if member.trips.count() >= MAX_TRIPS:
            raise Conflict(
                f"A member can have {MAX_TRIPS:,} trips. Delete some old ones.", code="too_many"
            )
        trip = Trip(member=member, timezone=new.timezone)
        _store(trip, new.start, new.end)
        request_refit(member, "a trip was added")
    return trip


def change_trip(*, trip: Trip, change: TripChange) -> Trip:
    member = trip.member
    with member_transaction(member):
        stored = member.trips.filter(pk=trip.pk).first()
        if stored is None:
            raise NotFound("This trip no longer exists.")
        before = stored.timezone, stored.start, stored.end
        stored.timezone = change.timezone or stored.timezone
        _store(stored, change.start or stored.start, change.end or stored.end)
        if before != (stored.timezone, stored.start, stored.end):
            request_refit(member, "a trip was changed")
    return stored


def delete_trip(*, trip: Trip) -> None:
    with member_transaction(trip.member):
        if Trip.objects.filter(pk=trip.pk).delete()[0]:
            request_refit(trip.member, "a trip was deleted")


def trips_of(member_id: int) -> list[trips.Trip]:
    """As the pure values that planning takes."""
    rows = Trip.objects.filter(member=member_id).values_list("timezone", "start", "end")
    return [trips.Trip(ZoneInfo(name), start, end) for name, start, end in rows]


def zones_on_trips(member_id: int, home: ZoneInfo) -> ZoneAt:
    return partial(trips.zone_at, home, trips_of(member_id))


def _store(trip: Trip, start: datetime, end: datetime) -> None:
    span = Span(zoned(start, trip.zone), zoned(end, trip.zone))
    if span.end <= span.start:
        raise Invalid({"end": "They must leave after they arrive."})
    others = trip.member.trips.exclude(pk=trip.pk)
    if other := others.filter(start__lt=span.end, end__gt=span.start).first():
        first, last = (
            f"{at.astimezone(other.zone):%d %b %Y %H:%M}" for at in (other.start, other.end)
        )
        message = f"This overlaps the trip to {other.timezone}, from {first} to {last} there."
        raise Invalid({"start" if other.start <= span.start else "end": message})
    trip.start, trip.end = span.start, span.end
    trip.save()
