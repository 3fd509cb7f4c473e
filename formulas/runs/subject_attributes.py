"""A subject's attributes. Each value comes from the newest document that has one."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db.models import F, QuerySet

from formulas.language import Formula
from formulas.models import Document
from holistic.tables import column_key


@dataclass
class Contexts:
    of_subject: defaultdict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    varying: defaultdict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))
    """For each column, the subjects within which it varies, each with a row that shows it."""


def read_contexts(formula: Formula, documents: QuerySet[Document]) -> Contexts:
    found = Contexts()
    if not (keys := {name: column_key(name) for name in sorted(formula.attributes)}):
        return found
    oldest_first = documents.order_by(F("date").asc(nulls_first=True), "row")
    for subject, row, cells in oldest_first.values_list("subject", "row", "attributes").iterator():
        context = found.of_subject[subject]
        for name, key in keys.items():
            if key in cells:
                if context.get(name, cells[key]) != cells[key]:
                    found.varying[key].setdefault(subject, row)
                context[name] = cells[key]
    return found
