"""A JSON list of phrases, edited as plain text."""

import re
from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminTextareaWidget


class PhraseListField(forms.Field):
    def __init__(self, *, rows: int = 3, **kwargs: Any) -> None:
        super().__init__(widget=UnfoldAdminTextareaWidget(attrs={"rows": rows}), **kwargs)
        self.help_text = f"{self.help_text} Separate them with commas."

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        text = forms.CharField(required=False).clean(self.prepare_value(value))
        phrases = (" ".join(part.lower().split()) for part in re.split(r"[,;\n]", text))
        return list(dict.fromkeys(filter(None, phrases)))
