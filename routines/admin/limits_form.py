"""The one form in which staff settle a constraint."""

import hashlib
from collections.abc import Iterator
from typing import Any

from django import forms

from holistic.errors import Invalid, as_invalid
from routines.admin.phrase_lists import PhraseListField
from routines.common.choices import Effort
from routines.constraints.limits import STRAINS, Limits, Strain
from routines.constraints.schemas import LimitsRequest
from routines.constraints.standing import Standing

EFFORTS = [
    ("", "No limit"),
    (Effort.MODERATE.value, "Moderate at most"),
    (Effort.LIGHT.value, "Light at most"),
    (Effort.NONE.value, "No exercise"),
]
HOURS_PARTS = {"applies_to": "For food, exercise, coffee…", "from": "From", "to": "To"}


class LimitsForm(forms.Form):
    avoid_foods = PhraseListField(
        label="Foods to avoid",
        rows=2,
        required=False,
        help_text="Foods or families, such as kiwi or legume. With “every food”, meals name none.",
    )
    max_effort = forms.ChoiceField(label="Exercise", choices=EFFORTS, required=False)
    avoid_strains = forms.MultipleChoiceField(
        label="Strains to avoid", widget=forms.CheckboxSelectMultiple, required=False
    )
    limits_nothing = forms.BooleanField(label="It limits nothing", required=False)
    seen = forms.CharField(widget=forms.HiddenInput)
    limits: Limits

    def __init__(self, standing: Standing, data: Any = None) -> None:
        # The cautious effort and foods are offered too, so that a hasty save does not lift them.
        now = standing.limits
        start = standing.suggested_limits | Limits(
            avoid_foods=now.avoid_foods, max_effort=now.max_effort
        )
        initial = start.as_data()
        state = f"{standing.key} {standing.value} {standing.staff_limits} {standing.member_limits}"
        self._state = hashlib.sha256(state.encode()).hexdigest()
        initial |= {"seen": self._state, "limits_nothing": standing.is_settled and not start}
        super().__init__(data, initial=initial)
        self.fields["avoid_foods"].widget = forms.Textarea({"rows": 2})
        strains: Any = self.fields["avoid_strains"]
        names = [*map(str, Strain), *sorted(start.avoid_strains - STRAINS)]
        strains.choices = [(name, name.capitalize()) for name in names]
        self._rows = range(len(start.hours) + 1)
        given: list[dict[str, str]] = [*initial["hours"], {}]
        for row, hours in enumerate(given):
            for part, label in HOURS_PARTS.items():
                shown = {"list": "applies-to"} if part == "applies_to" else {"type": "time"}
                self.fields[f"{part}_{row}"] = forms.CharField(
                    label=label,
                    required=False,
                    initial=hours.get(part),
                    widget=forms.TextInput(shown),
                )

    def hours(self) -> Iterator[list[forms.BoundField]]:
        return ([self[f"{part}_{row}"] for part in HOURS_PARTS] for row in self._rows)

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("seen") != self._state:
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["seen"] = self._state
            raise forms.ValidationError(
                "Its words or limits changed after you opened this page. Read them above, "
                "and save again if yours still fit."
            )
        if self.errors:
            return
        rows = ({part: data[f"{part}_{row}"] for part in HOURS_PARTS} for row in self._rows)
        hours = [row for row in rows if any(row.values())]
        if not all(all(row.values()) for row in hours):
            raise forms.ValidationError("Closed hours need a kind of task and both times.")
        given = {name: data[name] for name in ("avoid_foods", "avoid_strains") if data[name]}
        try:
            with as_invalid():
                self.limits = LimitsRequest.model_validate(
                    given | {"max_effort": data["max_effort"] or None, "hours": hours}
                ).limits
        except Invalid as invalid:
            raise forms.ValidationError(invalid.detail) from None
        if bool(self.limits) == data["limits_nothing"]:
            raise forms.ValidationError("Either set a limit or tick “It limits nothing”.")
