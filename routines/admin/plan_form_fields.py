"""Fields and checks that the plan page's forms share."""

from typing import Any, TypeVar

from django import forms
from pydantic import BaseModel, ValidationError
from unfold import widgets

from holistic.errors import Invalid

Change = TypeVar("Change", bound=BaseModel)


def line_field(
    label: str, width: str, *, required: bool = False, hint: str = ""
) -> forms.CharField:
    attrs = {"style": f"min-width: {width}", "placeholder": hint, "aria-label": label}
    widget = widgets.UnfoldAdminTextInputWidget(attrs)
    return forms.CharField(label=label, required=required, widget=widget)


def time_field(label: str) -> forms.CharField:
    field = line_field(label, "6.25rem", hint="hh:mm")
    field.widget.attrs["size"] = 8
    return field


def text_field(label: str) -> forms.CharField:
    attrs = {"rows": 3, "style": "min-width: 12rem", "aria-label": label}
    return forms.CharField(
        label=label, required=False, widget=widgets.UnfoldAdminTextareaWidget(attrs)
    )


def choice_field(label: str, options: list[tuple[str, str]], **more: Any) -> forms.ChoiceField:
    width = max((len(text) for _, text in options), default=0) + 6
    widget = widgets.UnfoldAdminSelectWidget(
        {"style": f"min-width: {width}ch", "aria-label": label}
    )
    return forms.ChoiceField(label=label, choices=options, required=False, widget=widget, **more)


def send_next_time(form: forms.BaseForm, name: str, value: object) -> None:
    """Change a hidden field of the page that is shown again."""
    form.data = form.data.copy()  # type: ignore[attr-defined]
    form.data[name] = str(value)


def validated(form: forms.BaseForm, kind: type[Change], values: dict[str, Any]) -> Change:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise forms.ValidationError(by_field(form, Invalid.from_pydantic(error))) from None


def by_field(form: forms.BaseForm, problem: Invalid) -> dict[str, Any]:
    return {
        field if field in form.fields else "__all__": messages
        for field, messages in problem.errors.items()
    }
