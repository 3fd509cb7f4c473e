"""The plan page's forms. They collect changes, which `routines.plans.editing` then checks."""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from django import forms
from unfold import widgets

from holistic.accounts.caseloads import PAUSED
from holistic.errors import Invalid, Problem
from routines.admin.plan_form_fields import choice_field, send_next_time, validated
from routines.common.choices import Readiness, choices
from routines.models import Archetype, Plan
from routines.planning.requests import MAX_DAYS, PlanOrder
from routines.plans.editing.undo_and_restore import listed_revisions

MOST_REVISIONS_OFFERED = 50


class NewPlanForm(forms.ModelForm[Plan]):
    date = forms.DateField(label="First day", widget=widgets.UnfoldAdminDateWidget)
    days = forms.IntegerField(
        initial=1,
        min_value=1,
        max_value=MAX_DAYS,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
        help_text="A day that has a plan already is left as it is.",
    )
    style = forms.ModelChoiceField(
        Archetype.objects.all(),
        label="Archetype",
        required=False,
        empty_label="From their profile",
        widget=widgets.UnfoldAdminSelectWidget,
    )
    readiness = choice_field("Readiness", [("", "From their sleep"), *choices(Readiness)])

    class Meta:
        model = Plan
        fields = ["member"]
        # The form orders days and stores no row, so "one plan a day" is not its rule.
        exclude = ["date"]  # noqa: DJ006

    def clean(self) -> None:
        if not self.errors:
            data = self.cleaned_data
            # Admin's log names the plan.
            self.instance.date = data["date"]
            order = {
                "date": data["date"],
                "days": data["days"],
                "archetype": data["style"] and data["style"].name,
                "readiness_mode": data["readiness"] or None,
            }
            self.order = validated(self, PlanOrder, order)
            if not data["member"].is_active:
                raise forms.ValidationError({"member": PAUSED})
            last = data["date"] + timedelta(days=data["days"] - 1)
            if (
                data["member"].plans.filter(date__range=(data["date"], last)).count()
                == data["days"]
            ):
                which = "That day has" if data["days"] == 1 else "Each of those days has"
                raise forms.ValidationError(f"{which} a plan already. Open it to plan it again.")


class PlanForm(forms.ModelForm[Plan]):
    seen_revision = forms.IntegerField(widget=forms.HiddenInput)
    page_key = forms.UUIDField(widget=forms.HiddenInput, required=False)
    restore = choice_field(
        "Go back to", [], help_text="Restoring adds a revision, so nothing is lost."
    )
    refusal: Problem | None = None

    class Meta:
        model = Plan
        fields: list[str] = []

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial.update(seen_revision=self.instance.revision, page_key=uuid4())
        earlier = listed_revisions(self.instance)[1:MOST_REVISIONS_OFFERED]
        options = [(str(r.number), f"{r}: {r.summary[:100]}") for r in earlier]
        if isinstance(field := self.fields.get("restore"), forms.ChoiceField):
            field.choices = [("", "Stay on this revision"), *options]

    def clean(self) -> None:
        """Edits are merged field by field. Going back is not, so it needs a fresh look."""
        is_stale = self.cleaned_data.get("seen_revision") != self.instance.revision
        if is_stale and self.cleaned_data.get("restore"):
            last = listed_revisions(self.instance).latest("number")
            send_next_time(self, "seen_revision", self.instance.revision)
            raise forms.ValidationError(
                f"Not saved: {last.author} changed this plan meanwhile ({last.summary}). "
                "Save again to go back all the same, or reload to see their change."
            )
        if self.refusal:
            several = self.refusal.errors.values() if isinstance(self.refusal, Invalid) else []
            raise forms.ValidationError([m for ms in several for m in ms] or self.refusal.detail)
