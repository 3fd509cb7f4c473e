from datetime import date, datetime
from typing import Any

from django import forms
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from holistic.accounts.models import Member
from holistic.errors import as_invalid
from holistic.staff.paging import paged
from holistic.staff.panels import MEMBER
from routines.admin.life.editing_in_place import PanelForm, date_field, posts_to, words_field
from routines.models import Measurement
from routines.profiles.current_day import current_day
from routines.progress.measurements import (
    NewMeasurement,
    add_measurement,
    change_measurement,
    delete_measurement,
)


class MeasurementForm(PanelForm):
    kind = words_field("What", "weight", "measurement-kinds")
    value = forms.FloatField()
    unit = words_field("Unit", "kg", "measurement-units")
    at = date_field("Day", required=True)

    def checked(self, today: date) -> NewMeasurement:
        values = self.merged()
        with as_invalid():
            at = None if values["at"] == today else values["at"].isoformat()
            return NewMeasurement.model_validate(values | {"at": at})


def _form(row: Measurement, data: Any = None) -> MeasurementForm:
    return MeasurementForm(data, forms.model_to_dict(row) | {"at": row.day})


@MEMBER.add("routines/life/measurements.html", permission="routines.view_measurement", order=13)
def measurements(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any]:
    page = paged(request, member.measurements.order_by("-at", "-pk"), name="measurements", size=5)
    return {
        "page": page,
        "shown": [(each, _form(each)) for each in page.rows],
        "new": MeasurementForm(initial={"at": current_day(member, now)}),
    }


@posts_to("measurements/", "measurement_new", "add_measurement")
def add(request: HttpRequest, member: Member) -> str:
    now = timezone.now()
    new = MeasurementForm(request.POST).checked(current_day(member, now))
    return f"Recorded {add_measurement(member=member, new=new, now=now).kind}."


@posts_to("measurements/<int:pk>/", "measurement_save", "change_measurement")
def save(request: HttpRequest, member: Member, pk: int) -> str:
    stored, now = get_object_or_404(member.measurements, pk=pk), timezone.now()
    form = _form(stored, request.POST)
    values = dict(form.checked(current_day(member, now)))
    changes = {name: values[name] for name in form.changed_data}
    return f"Saved {change_measurement(measurement=stored, now=now, **changes).kind}."


@posts_to("measurements/<int:pk>/remove/", "measurement_remove", "delete_measurement")
def remove(request: HttpRequest, member: Member, pk: int) -> str:
    delete_measurement(measurement=get_object_or_404(member.measurements, pk=pk))
    return "Deleted the measurement."
