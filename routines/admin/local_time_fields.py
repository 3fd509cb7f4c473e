"""Times on a member's own clock, whatever zone the server is in."""

from datetime import datetime
from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminTextInputWidget

from holistic.accounts.models import Member


def local_text(instant: datetime, member: Member) -> str:
    return f"{instant.astimezone(member.zone):%a %d %b %Y, %H:%M}"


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
