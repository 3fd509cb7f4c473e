"""What the panels' forms and views share."""

from collections.abc import Callable
from datetime import date
from typing import Any

from django import forms
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.staff.panels import MEMBER_URLS
from holistic.staff.stale_forms import Merging
from holistic.staff.views import staff_path
from routines.admin.local_time_fields import ClockField
from routines.timing.local_time import YEARS

SHOWN = 8
Change = Callable[..., str]


class PanelForm(Merging, forms.Form):
    """A page has many, so their fields have no ids: each is drawn inside its label."""

    def __init__(self, data: Any = None, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, initial=initial, auto_id=False)
        if initial is None:
            # A form that adds has nothing stored, so a default such as today is no stale value.
            self.bound_field_class = forms.BoundField

    def changes(self) -> dict[str, Any]:
        """The fields that the user changed. Raises `Invalid` for a faulty form."""
        values = self.merged()
        return {name: values[name] for name in self.changed_data}


def clock_field(label: str, example: str = "", *, required: bool = False) -> ClockField:
    widget = forms.TimeInput({"placeholder": example, "autocomplete": "off"}, "%H:%M")
    return ClockField(label=label, required=required, widget=widget)


def date_field(label: str, *, required: bool = False) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(label=label, required=required, widget=widget, validators=[_near])


def words_field(label: str, example: str, suggestions: str) -> forms.CharField:
    """`suggestions` is the id of a `<datalist>`."""
    widget = forms.TextInput({"placeholder": example, "list": suggestions, "autocomplete": "off"})
    return forms.CharField(label=label, required=False, max_length=300, widget=widget)


def _near(day: date) -> None:
    if day.year not in YEARS:
        raise forms.ValidationError(f"The year must be from {YEARS[0]} to {YEARS[-1]}.")


def posts_to(route: str, name: str, permission: str) -> Callable[[Change], Change]:
    """Declare `change(request, member, …)`, which returns the message to show.

    It holds the member, so the form is compared with what is stored at the time of the write.
    """

    def declare(change: Change) -> Change:
        def view(request: HttpRequest, member_id: int, **ids: Any) -> JsonResponse:
            member = get_object_or_404(Member, pk=member_id)
            with member_transaction(member):
                return JsonResponse({"message": change(request, member, **ids)})

        address, needs = f"<int:member_id>/{route}", [f"routines.{permission}"]
        MEMBER_URLS.append(staff_path(address, view, name=f"routines_life_{name}", post=needs))
        return change

    return declare
