"""What people have already said of a document: in its columns, or as staff."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from formulas.language import Formula, InvalidRow
from formulas.models import Label, Reading
from holistic.tables import column_key


@dataclass(frozen=True, slots=True)
class Labelled:
    source: str
    fields: dict[str, Any] | None
    covers: frozenset[str]
    complete: bool

    def over(self, extracted: Mapping[str, Any] | None) -> dict[str, Any]:
        """The model supplies only the fields that the label says nothing about."""
        rest = {name: value for name, value in (extracted or {}).items() if name not in self.covers}
        return rest | (self.fields or {})


class Labeller:
    """Reads labels for one version of a seed on one dataset."""

    def __init__(self, formula: Formula, columns: Iterable[str], *, has_model: bool) -> None:
        self._formula = formula
        self._names = {column_key(field.name): field.name for field in formula.fields}
        self._columns = {key: self._names[key] for key in columns if key in self._names}
        self._covered = frozenset(self._columns.values())
        flags = {field.name for field in formula.fields if field.type == "bool"}
        # People leave out flags that are false. With no model to ask, that reading stands.
        self.assumed_false = set() if has_model else flags & formula.used_fields - self._covered
        self._needed = formula.used_fields - self.assumed_false

    def read(self, attributes: Mapping[str, str], staff: Label | None) -> Labelled | None:
        """Raises InvalidRow for a cell that its field does not allow."""
        if staff and not staff.relevant:
            return Labelled(Reading.Source.STAFF, None, frozenset(), complete=True)
        decided = self._still_valid(staff.fields) if staff else {}
        cells = {name: attributes[key] for key, name in self._columns.items() if key in attributes}
        if not cells and not decided:
            return None
        covers = self._covered if cells else frozenset()
        if decided:
            covers = covers.union(decided)
        return Labelled(
            source=Reading.Source.STAFF if decided else Reading.Source.COLUMNS,
            fields=self._formula.read_row(cells | decided),
            covers=covers,
            complete=self._needed <= covers,
        )

    def _still_valid(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """A later version may have dropped a field or a value. The rest of the label stands."""
        valid = {}
        for written, value in fields.items():
            if name := self._names.get(column_key(written)):
                with suppress(InvalidRow):
                    valid[name] = self._formula.read_row({name: value}).get(name)
        return valid
