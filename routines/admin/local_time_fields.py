"""Times on a member's own clock, whatever zone the server is in."""

from datetime import datetime, time
from typing import Any

from django import forms
from unfold.widgets import INPUT_CLASSES, UnfoldAdminTextInputWidget

from holistic.accounts.models import Member
from routines.timing.parse_times import parse_time


def local_text(instant: datetime, member: Member) -> str:
    return f"{instant.astimezone(member.zone):%a %d %b %Y, %H:%M}"


class ClockField(forms.TimeField):
    """It takes "7 pm" as well as "19:00"."""

    def __init__(self, **options: Any) -> None:
        widget = forms.TimeInput({"class": " ".join(INPUT_CLASSES), "size": 8}, "%H:%M")
        usual: dict[str, Any] = {"required": False, "widget": widget}
        super().__init__(**usual | options)

    def to_python(self, value: Any) -> time | None:
        if isinstance(value, time) or not (value or "").strip():
            return value if isinstance(value, time) else None
        try:
            return parse_time(value)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class WallTimeField(forms.Field):
    def __init__(self) -> None:
        widget = UnfoldAdminTextInputWidget({"type": "datetime-local"})
        super().__init__(widget=widget, help_text="In the member's time zone.")

    def to_python(self, value: Any) -> datetime | None:
        try:
            return datetime.fromisoformat(value) if value else None
        except ValueError:
            raise forms.ValidationError("Write it like 2027-01-11 23:00.") from None


class LocalTimesForm(forms.ModelForm[Any]):
    start = WallTimeField()
    end = WallTimeField()
