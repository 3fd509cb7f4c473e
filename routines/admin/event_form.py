"""Admin's form for a calendar event."""

from typing import Any

from django import forms
from unfold.widgets import (
    UnfoldAdminSelectWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanSwitchWidget,
)

from holistic.errors import Invalid
from routines.admin.local_time_fields import WallTimeField
from routines.calendars.entries import EnteredEvent, entry_of, stored_fields
from routines.common.choices import EventKind, choices
from routines.models import CalendarEvent
from routines.timing.local_time import zoned

CORRECTED = ("chosen_kind", "chosen_busy")


class EventForm(forms.ModelForm[CalendarEvent]):
    start = WallTimeField()
    end = WallTimeField()
    all_day = forms.BooleanField(
        required=False,
        widget=UnfoldBooleanSwitchWidget,
        help_text="From the day of the start through the day of the end.",
    )
    rrule = forms.CharField(
        label="Repeats",
        required=False,
        max_length=500,
        widget=UnfoldAdminTextInputWidget,
        help_text="A rule like FREQ=WEEKLY;BYDAY=MO,WE. Leave it empty for a single event.",
    )
    chosen_kind = forms.ChoiceField(
        label="Kind",
        required=False,
        choices=[("", "Guess from the summary"), *choices(EventKind)],
        widget=UnfoldAdminSelectWidget,
    )
    chosen_busy = forms.NullBooleanField(
        label="Busy",
        required=False,
        widget=UnfoldAdminSelectWidget(
            choices=[("", "As usual"), (True, "Busy: plan around it"), (False, "Free")]
        ),
        help_text="Usually an event is busy, but a whole day is free unless it says busy or away.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.zone = None
        if self.instance._state.adding:
            return
        if not self.instance.can_be_rewritten:
            self.fields = {name: self.fields[name] for name in CORRECTED}
            return
        entry = entry_of(self.instance)
        self.zone = entry.zone
        self.initial.update({"all_day": self.instance.is_all_day, "rrule": entry.rrule})
        for name, moment in (("start", entry.start), ("end", entry.end or entry.start)):
            self.initial[name] = zoned(moment, entry.zone).isoformat()[:16]
            self.fields[name].help_text = f"In {entry.zone.key}."

    def entered(self) -> dict[str, Any]:
        """The arguments that add or change the event."""
        data = self.cleaned_data
        fields = {"kind": data["chosen_kind"], "is_busy": data["chosen_busy"]}
        if self.zone is None or set(self.changed_data) - set(CORRECTED):
            fields |= {name: data[name] for name in ("summary", "rrule") if name in data}
            for name in {"start", "end"} & data.keys():
                fields[name] = data[name].date() if data["all_day"] else data[name]
        return fields

    def clean(self) -> dict[str, Any]:
        if not self.errors and "start" in (new := self.entered()):
            zone = self.zone or self.cleaned_data["member"].zone
            try:
                stored_fields(
                    EnteredEvent(new["summary"], new["start"], new["end"], new["rrule"], zone)
                )
            except Invalid as problem:
                raise forms.ValidationError(problem.errors) from None
        return self.cleaned_data
