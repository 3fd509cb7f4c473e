"""The block and task forms on the plan page. A save sends only what was changed there."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import time
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4, uuid5
from zoneinfo import ZoneInfo

from django import forms
from unfold.forms import PaginationInlineFormSet

from holistic.errors import Invalid, Problem
from routines.admin.plan_form_fields import (
    by_field,
    choice_field,
    line_field,
    send_next_time,
    text_field,
    time_field,
    validated,
)
from routines.common.choices import CheckInStatus, Priority, TaskType, Zone, choices
from routines.models import PlanItem, TimeBlock
from routines.plans.editing.apply_changes import Editor
from routines.plans.editing.requests import BlockChange, CheckInChange, NewTask, TaskChange
from routines.plans.model_mapping import block_state, task_state
from routines.plans.schemas import block_document, task_document
from routines.plans.state import PlanState
from routines.timing.parse_times import parse_time

TIMES = {"start_time", "end_time"}


class PageRows(PaginationInlineFormSet):
    """The rows that were on the page, though some may have left the plan since."""

    def get_queryset(self) -> Any:
        return self._on_page if self.is_bound else super().get_queryset()

    @cached_property
    def stored(self) -> dict[UUID, Any]:
        return {row.pk: row for row in super().get_queryset()}

    @cached_property
    def _on_page(self) -> list[Any]:
        count = min(self.initial_form_count(), self.total_form_count())
        ids = [_uuid(self.data.get(f"{self.add_prefix(n)}-id")) for n in range(count)]
        return [self.stored.get(pk) or self.model(id=pk) for pk in ids]

    def get_form_kwargs(self, index: int | None) -> dict[str, Any]:
        kwargs: dict[str, Any] = super().get_form_kwargs(index)
        if index is None or (not self.is_bound and index >= self.initial_form_count()):
            return kwargs
        if not self.is_bound:
            return kwargs | {"row": self.get_queryset()[index], "was_shown": True}
        if index < len(self._on_page):
            pk = self._on_page[index].pk
            return kwargs | {"row_id": pk, "row": self.stored.get(pk), "was_shown": True}
        # A new row has the same id each time that this page is sent, so it is added once.
        pk = uuid5(self.instance.pk, f"{_uuid(self.data.get('page_key'))}/{index}")
        return kwargs | {"row_id": pk, "row": self.stored.get(pk)}

    def clean(self) -> None:
        # Here, because Django ignores the errors of a row that is to be deleted.
        for form in self.initial_forms:
            if form.cleaned_data.get("DELETE"):
                form.confirm_deletion()

    def add_fields(self, form: Any, index: int | None) -> None:
        super().add_fields(form, index)
        shown = form.row_id if form.is_gone else form.fields["id"].initial
        form.fields["id"] = forms.UUIDField(initial=shown, required=False, widget=forms.HiddenInput)


def _uuid(text: str | None) -> UUID:
    try:
        return UUID(text or "")
    except ValueError:
        return uuid4()


class RowForm(forms.ModelForm[Any]):
    """The form of a block or a task. `row` is its stored row, unless that has been deleted."""

    def __init__(
        self,
        *args: Any,
        refusal: Problem | None,
        tz: ZoneInfo,
        row: Any = None,
        row_id: UUID | None = None,
        was_shown: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self.refusal, self.row, self.row_id = refusal, row, row_id or uuid4()
        self.is_gone = was_shown and row is None
        self.stored = self.values_of(row, tz) if row else {}
        if was_shown:
            self.initial.update(self.stored)
            for field in self.fields.values():
                # What counts as changed is then judged against the page, not against later edits.
                field.show_hidden_initial = True

    def values_of(self, row: Any, tz: ZoneInfo) -> dict[str, Any]:
        raise NotImplementedError

    def changed_since(self, name: str) -> bool:
        return _plain(name, self.data.get(self[name].html_initial_name)) != _plain(
            name, self.stored[name]
        )

    def ask_before_replacing(self, names: Iterable[str]) -> None:
        """If someone else changed the same field, show their value. Saving again replaces it."""
        for name in names if self.row else ():
            theirs = self.stored[name] or ""
            mine = self.cleaned_data.get(name)
            if self.changed_since(name) and _plain(name, mine) != _plain(name, theirs):
                self.add_error(
                    name, f"Someone changed this to “{theirs}” meanwhile. Save again to replace it."
                )
                self.fields[name].show_hidden_initial = True
                send_next_time(self, self[name].html_initial_name, theirs)

    def ask_once(self, question: str) -> None:
        """Add a hidden field, so that the next save shows that the question has been asked."""
        self.fields["id"].show_hidden_initial = True
        asked = self["id"].html_initial_name
        if not self.data.get(asked):
            send_next_time(self, asked, self.row_id)
            raise forms.ValidationError(question)


class BlockForm(RowForm):
    block_name = line_field("Name", "10rem", required=True)
    zone_type = choice_field("Zone", [("", "None"), *choices(Zone)])
    start_time = time_field("Start")
    end_time = time_field("End")
    purpose = text_field("Purpose")
    why_it_matters = text_field("Why it matters")

    class Meta:
        model = TimeBlock
        fields: list[str] = []

    def values_of(self, row: TimeBlock, tz: ZoneInfo) -> dict[str, Any]:
        shown = block_document(block_state(row), row.plan_id, row.block_order, tz)
        return shown.model_dump(include=set(self.fields) - {"id"})

    def clean(self) -> None:
        _mark_refusal(self, self.refusal, self.row_id)
        values = _changed(self)
        if self.is_gone and values:
            self.ask_once(
                "This block has been replaced. Copy what you typed in it, then save again "
                "to keep your other changes."
            )
        self.ask_before_replacing(values)
        self.change = validated(self, BlockChange, values)

    def apply(self, editor: Editor, shown: Callable[[], PlanState]) -> None:
        if self.row:
            editor.change_block(self.row.pk, self.change)


class TaskForm(RowForm):
    start_time = time_field("Start")
    end_time = time_field("End")
    title = line_field("Title", "13rem", required=True)
    description = text_field("Description")
    task_type = choice_field("Type", choices(TaskType), initial=TaskType.WELLNESS.value)
    priority = choice_field("Priority", choices(Priority), initial=Priority.MEDIUM.value)
    status = choice_field("Check-in", [("", "Not yet"), *choices(CheckInStatus)])

    class Meta:
        model = PlanItem
        fields: list[str] = []

    def values_of(self, row: PlanItem, tz: ZoneInfo) -> dict[str, Any]:
        shown = task_document(task_state(row), row.plan_id, row.block_id, tz)
        return shown.model_dump(include=set(self.fields) - {"id"}) | {"status": row.check_in_status}

    def clean(self) -> None:
        _mark_refusal(self, self.refusal, self.row_id)
        values = _changed(self)
        if TIMES & values.keys():
            # Both are on the page, so the one that was left alone is meant too.
            values |= {name: self.cleaned_data.get(name) or None for name in TIMES}
        if self.is_gone and values and not self.cleaned_data.get("DELETE"):
            self.ask_once("Someone removed this task. Save again to bring it back as you typed it.")
        self.ask_before_replacing(name for name, value in values.items() if value is not None)
        self.check_in = CheckInChange.model_validate(
            {"status": values.pop("status") or None} if "status" in values else {}
        )
        if not self.errors:
            is_new = not (self.row or self.is_gone)
            self.change = validated(self, NewTask if is_new else TaskChange, values)

    def confirm_deletion(self) -> None:
        if self.row and any(map(self.changed_since, self.stored)):
            title = self.stored["title"]
            self.ask_once(
                f"“{title}” was changed or checked in meanwhile. Save again to delete it."
            )

    def apply(self, editor: Editor, shown: Callable[[], PlanState]) -> None:
        if self.cleaned_data.get("DELETE"):
            if self.row:
                editor.delete_task(self.row_id)
            return
        if isinstance(self.change, NewTask):
            editor.add_task(self.change, task_id=self.row_id)
        elif self.change.model_fields_set or self.check_in.model_fields_set:
            if self.is_gone:
                editor.bring_back(self.row_id, shown())
            editor.change_task(self.row_id, self.change)
        else:
            return
        editor.check_in(self.row_id, self.check_in)


def _plain(name: str, value: Any) -> time | str:
    """A value in a form that can be compared, whatever its line breaks or way of writing a time."""
    text = " ".join(str(value or "").split())
    with suppress(ValueError):
        return parse_time(text) if name in TIMES else text
    return text


def _changed(form: forms.BaseForm) -> dict[str, Any]:
    """The changed fields. A time or a choice that was emptied keeps its old value."""
    clearable = {"description", "purpose", "why_it_matters", "status"}
    return {
        name: form.cleaned_data[name]
        for name in form.changed_data
        if name in form.declared_fields  # type: ignore[attr-defined]
        and name in form.cleaned_data
        and (form.cleaned_data[name] or name in clearable)
    }


def _mark_refusal(form: forms.BaseForm, refusal: Problem | None, row_id: object) -> None:
    if isinstance(refusal, Invalid) and refusal.extra.get("subject") == str(row_id):
        raise forms.ValidationError(by_field(form, refusal))
