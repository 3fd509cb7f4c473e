"""Forms that save only what their user changed, and never write over a change that they missed.

Each field carries a digest of the value that the page was drawn with. A field that the user left
alone takes today's value. One that someone else has changed too is refused, once, with their value.
"""

import hashlib
import json
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from holistic.errors import Invalid

QUOTED_CHARS = 600
ROWS_GONE = (
    "Someone else removed or replaced some of these rows while this page was open, so nothing was "
    "saved. Copy what you typed, and open the page again."
)


class SeenField(forms.BoundField):
    @property
    def seen_name(self) -> str:
        return f"seen-{self.html_name}"

    @property
    def stored(self) -> Any:
        """What a browser would send for the initial value."""
        widget: Any = self.field.widget
        value = self.field.prepare_value(self.initial)
        if isinstance(widget, forms.CheckboxInput):
            return bool(widget.check_test(value))
        if isinstance(widget, forms.MultiWidget):
            parts = zip(widget.widgets, widget.decompress(value) or [], strict=True)
            return [part.format_value(piece) for part, piece in parts]
        # Admin wraps a relation's widget, and the wrapper formats no value.
        return getattr(widget, "widget", widget).format_value(value)

    @property
    def seen(self) -> str:
        """The digest of the value that the user last had before them."""
        sent = self.form.data.get(self.seen_name)
        return sent if sent and not self.form.has_error(self.name, "stale") else self.digest()

    def digest(self, *, typed: bool = False) -> str:
        """Of the stored value, or the typed one. A browser's line endings make no difference."""
        value = self.data if typed else self.stored
        parts = value if isinstance(value, list) else [value]
        texts = sorted(str(part).strip().splitlines() for part in parts if part not in (None, ""))
        return hashlib.sha256(json.dumps([t for t in texts if t]).encode()).hexdigest()[:16]

    def seen_input(self) -> SafeString:
        return format_html(
            '<input type="hidden" name="{}" value="{}" data-seen>', self.seen_name, self.seen
        )

    def as_widget(self, *args: Any, **kwargs: Any) -> SafeString:
        widget = super().as_widget(*args, **kwargs)
        is_new = isinstance(self.form, forms.BaseModelForm) and self.form.instance._state.adding
        is_hidden = self.is_hidden or kwargs.get("only_initial")
        return widget if is_hidden or is_new else self.seen_input() + widget

    def stored_words(self) -> str:
        value = self.stored
        if isinstance(value, bool):
            return "ticked" if value else "unticked"
        parts = [str(part) for part in (value if isinstance(value, list) else [value]) if part]
        if parts and isinstance(self.field, forms.ModelChoiceField):
            rows: Any = self.field.queryset
            parts = [str(row) for row in rows.filter(pk__in=parts)]
        return f"“{Truncator(', '.join(parts)).chars(QUOTED_CHARS)}”" if parts else "empty"


class Merging(forms.BaseForm):
    """Mix it into a form whose `initial` is what is stored now."""

    bound_field_class: type[forms.BoundField] | None = SeenField

    def seen_fields(self) -> list[SeenField]:
        return [field for field in self.visible_fields() if isinstance(field, SeenField)]

    def seen_inputs(self) -> SafeString:
        """For a template that draws its own inputs."""
        return format_html_join("", "{}", ([field.seen_input()] for field in self.seen_fields()))

    def full_clean(self) -> None:
        untouched, clashing = [], []
        for field in self.seen_fields() if self.is_bound else ():
            seen = self.data.get(field.seen_name)
            if seen is None or field.field.disabled or seen == (stored := field.digest()):
                continue
            if (typed := field.digest(typed=True)) == seen:
                untouched.append(field)
            elif typed != stored:
                clashing.append(field)
        # Django gives a disabled field its initial value, and does not count it as changed.
        for field in untouched:
            field.field.disabled = True
        super().full_clean()
        self.changed_data  # noqa: B018 (cached while those fields are disabled)
        for field in untouched:
            field.field.disabled = False
        for field in clashing:
            self.add_error(field.name, forms.ValidationError(self.clash(field), code="stale"))

    def merged(self) -> dict[str, Any]:
        """The valid data of a `<form data-live>`. Its script takes `seen` from a refusal."""
        if not self.is_valid():
            errors = {name: [str(each) for each in faults] for name, faults in self.errors.items()}
            seen = {field.seen_name: field.seen for field in self.seen_fields()}
            raise Invalid(errors, seen=seen)
        return self.cleaned_data

    def clash(self, field: SeenField) -> str:
        return (
            f"This was changed after the page was first opened. It is now {field.stored_words()}. "
            "Nothing was saved. Save again to replace their change with yours."
        )


class MergingRows(forms.BaseInlineFormSet):  # type: ignore[type-arg]
    def clean(self) -> None:
        if any(form.has_error(form.instance._meta.pk.name) for form in self.initial_forms):
            raise forms.ValidationError(ROWS_GONE)
        super().clean()
