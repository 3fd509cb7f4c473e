from datetime import datetime
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Case, When
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from holistic.accounts.models import Member
from holistic.errors import as_invalid
from holistic.staff.paging import paged
from holistic.staff.panels import MEMBER
from holistic.timezones import zone_of_place
from routines.admin.life.editing_in_place import PanelForm, clock_field, date_field, posts_to
from routines.models import Trip
from routines.profiles.trips import NewTrip, TripChange, add_trip, change_trip, delete_trip

TRIPS_SHOWN = 4


class TripForm(PanelForm):
    timezone = forms.CharField(
        label="Time zone", widget=forms.TextInput({"placeholder": "Tokyo, or Asia/Tokyo"})
    )
    start = date_field("Arrives on", required=True)
    start_time = clock_field("Arrives at, local time", "3 pm", required=True)
    end = date_field("Leaves on", required=True)
    end_time = clock_field("Leaves at, local time", "11 am", required=True)

    def entered(self) -> dict[str, Any]:
        values = self.merged()
        times = {
            name: datetime.combine(values[name], values[f"{name}_time"])
            for name in ("start", "end")
        }
        return {"timezone": zone_of_place(values["timezone"]), **times}


def _form(trip: Trip, data: Any = None) -> TripForm:
    initial: dict[str, Any] = {"timezone": trip.timezone}
    for name in ("start", "end"):
        local = getattr(trip, name).astimezone(trip.zone)
        initial |= {name: local.date(), f"{name}_time": local.time()}
    return TripForm(data, initial)


@MEMBER.add("routines/life/trips.html", permission="routines.view_trip", order=16)
def trips(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any]:
    """Those to come, soonest first, and then the past ones, latest first."""
    to_come = Case(When(end__gt=now, then="start"))
    rows = member.trips.order_by(to_come.asc(nulls_last=True), "-start")
    page = paged(request, rows, name="trips", size=TRIPS_SHOWN)
    return {"page": page, "shown": [(trip, _form(trip)) for trip in page.rows], "new": TripForm()}


@posts_to("trips/", "trip_new", "add_trip")
def add(request: HttpRequest, member: Member) -> str:
    with as_invalid():
        trip = add_trip(member=member, new=NewTrip(**TripForm(request.POST).entered()))
    return f"Added the trip to {trip.timezone}."


@posts_to("trips/<uuid:pk>/", "trip_save", "change_trip")
def save(request: HttpRequest, member: Member, pk: UUID) -> str:
    trip = get_object_or_404(member.trips, pk=pk)
    with as_invalid():
        trip = change_trip(trip=trip, change=TripChange(**_form(trip, request.POST).entered()))
    return f"Saved the trip to {trip.timezone}."


@posts_to("trips/<uuid:pk>/remove/", "trip_remove", "delete_trip")
def remove(request: HttpRequest, member: Member, pk: UUID) -> str:
    trip = get_object_or_404(member.trips, pk=pk)
    delete_trip(trip=trip)
    return f"Deleted the trip to {trip.timezone}."
