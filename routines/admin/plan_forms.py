"""The plan page's forms. They only collect changes: the rules are `routines.editing`'s."""

from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from django import forms
from pydantic import BaseModel, ValidationError
from unfold import widgets

from holistic.errors import Invalid, Problem
from routines.documents import block_document, task_document
from routines.editing.changes import BlockChange, NewTask, TaskChange
from routines.editing.editor import Editor
from routines.models import Archetype, Plan, PlanItem, TimeBlock
from routines.planning.orders import MAX_DAYS, PlanOrder
from routines.rows import block_draft, task_draft
from routines.vocabulary import CheckInStatus, Priority, Readiness, TaskType, Zone, choices

Change = TypeVar("Change", bound=BaseModel)
MOST_REVISIONS_OFFERED = 50


def _line(label: str, width: str, *, required: bool = False, hint: str = "") -> forms.CharField:
    attrs = {"style": f"min-width: {width}", "placeholder": hint, "aria-label": label}
    widget = widgets.UnfoldAdminTextInputWidget(attrs)
    return forms.CharField(label=label, required=required, widget=widget)


def _time(label: str) -> forms.CharField:
    field = _line(label, "6.25rem", hint="hh:mm")
    field.widget.attrs["size"] = 8
    return field


def _text(label: str) -> forms.CharField:
    attrs = {"rows": 3, "style": "min-width: 12rem", "aria-label": label}
    return forms.CharField(
        label=label, required=False, widget=widgets.UnfoldAdminTextareaWidget(attrs)
    )


def _choice(label: str, options: list[tuple[str, str]], **more: Any) -> forms.ChoiceField:
    width = max((len(text) for _, text in options), default=0) + 6
    widget = widgets.UnfoldAdminSelectWidget(
        {"style": f"min-width: {width}ch", "aria-label": label}
    )
    return forms.ChoiceField(label=label, choices=options, required=False, widget=widget, **more)


class NewPlanForm(forms.ModelForm[Plan]):
    days = forms.IntegerField(
        initial=1, min_value=1, max_value=MAX_DAYS, widget=widgets.UnfoldAdminIntegerFieldWidget
    )
    style = forms.ModelChoiceField(
        Archetype.objects.all(),
        label="Archetype",
        required=False,
        empty_label="From their profile",
        widget=widgets.UnfoldAdminSelectWidget,
    )
    readiness = _choice("Readiness", [("", "From their sleep"), *choices(Readiness)])

    class Meta:
        model = Plan
        fields = ["member", "date"]

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            data = self.cleaned_data
            order = {
                "date": data["date"],
                "days": data["days"],
                "archetype": data["style"] and data["style"].name,
                "readiness_mode": data["readiness"] or None,
            }
            self.order = _validated(self, PlanOrder, order)


class PlanForm(forms.ModelForm[Plan]):
    seen_revision = forms.IntegerField(widget=forms.HiddenInput)
    restore = _choice("Go back to", [], help_text="Restoring adds a revision, so nothing is lost.")
    refusal: Problem | None = None

    class Meta:
        model = Plan
        fields: list[str] = []

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["seen_revision"] = self.instance.revision
        earlier = self.instance.revisions.defer("snapshot")[1:MOST_REVISIONS_OFFERED]
        options = [(str(r.number), f"{r}: {r.summary[:100]}") for r in earlier]
        if isinstance(field := self.fields.get("restore"), forms.ChoiceField):
            field.choices = [("", "Stay on this revision"), *options]

    def clean(self) -> None:
        if self.cleaned_data.get("seen_revision") != self.instance.revision:
            last = self.instance.revisions.defer("snapshot").latest("number")
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["seen_revision"] = self.instance.revision
            raise forms.ValidationError(
                f"Not saved: {last.author} changed this plan meanwhile ({last.summary}). "
                "Save again to add only your own changes to theirs, or reload to see theirs."
            )
        if self.refusal:
            several = self.refusal.errors.values() if isinstance(self.refusal, Invalid) else []
            raise forms.ValidationError([m for ms in several for m in ms] or self.refusal.detail)


class BlockForm(forms.ModelForm[TimeBlock]):
    block_name = _line("Name", "10rem", required=True)
    zone_type = _choice("Zone", [("", "None"), *choices(Zone)])
    start_time = _time("Start")
    end_time = _time("End")
    purpose = _text("Purpose")
    why_it_matters = _text("Why it matters")

    class Meta:
        model = TimeBlock
        fields: list[str] = []

    def __init__(self, *args: Any, refusal: Problem | None, tz: ZoneInfo, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.refusal = refusal
        if row := kwargs.get("instance"):
            shown = block_document(block_draft(row), row.plan_id, row.block_order, tz)
            _show(self, shown)

    def clean(self) -> None:
        _mark_refusal(self, self.refusal, self.instance.pk)
        self.change = _validated(self, BlockChange, _changed(self))

    def apply(self, editor: Editor) -> None:
        editor.change_block(self.instance.pk, self.change)


class TaskForm(forms.ModelForm[PlanItem]):
    start_time = _time("Start")
    end_time = _time("End")
    title = _line("Title", "13rem", required=True)
    description = _text("Description")
    task_type = _choice("Type", choices(TaskType), initial=TaskType.WELLNESS.value)
    priority = _choice("Priority", choices(Priority), initial=Priority.MEDIUM.value)
    status = _choice("Check-in", [("", "Not yet"), *choices(CheckInStatus)])

    class Meta:
        model = PlanItem
        fields: list[str] = []

    def __init__(self, *args: Any, refusal: Problem | None, tz: ZoneInfo, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.refusal, self.row = refusal, kwargs.get("instance")
        if row := self.row:
            _show(self, task_document(task_draft(row), row.plan_id, row.block_id, tz))
            self.initial["status"] = row.check_in_status

    def clean(self) -> None:
        _mark_refusal(self, self.refusal, self.instance.pk)
        values = _changed(self)
        if {"start_time", "end_time"} & values.keys():
            # Both are on the page, so the one that was left alone is meant too.
            values |= {
                name: self.cleaned_data.get(name) or None for name in ("start_time", "end_time")
            }
        values.pop("status", None)
        if not self.errors:
            self.change = _validated(self, TaskChange if self.row else NewTask, values)

    def apply(self, editor: Editor) -> None:
        task_id = self.instance.pk
        if self.cleaned_data.get("DELETE"):
            if self.row:
                editor.delete_task(task_id)
            return
        if isinstance(self.change, NewTask):
            task_id = editor.add_task(self.change).id
        else:
            editor.change_task(task_id, self.change)
        if "status" in self.changed_data:
            editor.set_status(task_id, self.cleaned_data["status"] or None)


def _show(form: forms.BaseForm, document: BaseModel) -> None:
    form.initial.update(document.model_dump(include=set(form.fields)))
    for field in form.fields.values():
        # What counts as changed is then judged against the page, not against later edits by others.
        field.show_hidden_initial = True


def _changed(form: forms.BaseForm) -> dict[str, Any]:
    """An emptied time or choice is left as it was. Only free text can be cleared."""
    free_text = {"description", "purpose", "why_it_matters"}
    return {
        name: form.cleaned_data[name]
        for name in form.changed_data
        if name in form.declared_fields  # type: ignore[attr-defined]
        and name in form.cleaned_data
        and (form.cleaned_data[name] or name in free_text)
    }


def _validated(form: forms.BaseForm, kind: type[Change], values: dict[str, Any]) -> Change:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise forms.ValidationError(_by_field(form, Invalid.from_pydantic(error))) from None


def _mark_refusal(form: forms.BaseForm, refusal: Problem | None, row_id: object) -> None:
    if isinstance(refusal, Invalid) and refusal.extra.get("subject") == str(row_id):
        raise forms.ValidationError(_by_field(form, refusal))


def _by_field(form: forms.BaseForm, problem: Invalid) -> dict[str, Any]:
    return {
        field if field in form.fields else "__all__": messages
        for field, messages in problem.errors.items()
    }
