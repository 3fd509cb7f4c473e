"""What people have already said of a document: in its columns, or as staff."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from formulas.language import InvalidRow
from formulas.models import Dataset, Label, Reading, SeedVersion
from formulas.seeds.renames import FieldNames


@dataclass(frozen=True, slots=True)
class Labelled:
    source: str
    fields: dict[str, Any] | None
    covers: frozenset[str]
    complete: bool

    def over(self, extracted: Mapping[str, Any] | None) -> dict[str, Any] | None:
        """The model supplies only the fields that the label says nothing about."""
        rest = {name: value for name, value in (extracted or {}).items() if name not in self.covers}
        if self.fields is None and not any(rest.values()):
            return None
        return rest | (self.fields or {})


class Labeller:
    """Reads labels for one version of a seed, and the label columns of a dataset if given one."""

    def __init__(self, version: SeedVersion, dataset: Dataset | None, *, has_model: bool) -> None:
        self._formula = formula = version.formula
        self.names = FieldNames(version)
        self._columns = self.names.of_any(label_columns(dataset) if dataset else [])
        self._covered = frozenset(self._columns.values())
        self.assumed_false: set[str] = set()
        if self._columns and not has_model:
            # People leave out flags that are false. With no model to ask, that reading stands,
            # but not for a flag that was added later, of which they may never have heard.
            first = version if version.number == 1 else version.seed.version(1)
            flags = [field.name for field in first.formula.fields if field.type == "bool"]
            original = set(self.names.of(flags, 1).values())
            self.assumed_false = original & formula.used_fields - self._covered

    def read(self, attributes: Mapping[str, str], staff: Label | None) -> Labelled | None:
        """Raises InvalidRow for a cell that its field does not allow."""
        decided = self._answers(staff) if staff else {}
        by_staff = staff if decided or not self._formula.fields else None
        cells = {name: attributes[key] for key, name in self._columns.items() if key in attributes}
        if not cells and not by_staff:
            return None
        covers = self._covered if cells else frozenset()
        if decided:
            covers = covers.union(decided)
        row = self._formula.read_row(cells | decided)
        return Labelled(
            source=Reading.Source.STAFF if by_staff else Reading.Source.COLUMNS,
            fields=None if by_staff and not by_staff.relevant and not any(row.values()) else row,
            covers=covers,
            complete=self._formula.used_fields - covers <= (self.assumed_false if cells else set()),
        )

    def _answers(self, label: Label) -> dict[str, Any]:
        """For each of this version's fields, the newest answer that it allows."""
        valid = {}
        for number, fields in (*label.earlier, (label.version, label.fields)):
            for written, name in self.names.of(list(fields), number).items():
                with suppress(InvalidRow):
                    valid[name] = self._formula.read_row({name: fields[written]}).get(name)
        return valid


def label_columns(dataset: Dataset) -> list[str]:
    """The columns that may hold labels. While `subject` says who is judged, it holds none."""
    keys = [key for key in dataset.columns if key not in dataset.ignored_columns]
    if "subject" in keys:
        first = dataset.documents.only("dataset", "subject", "attributes").order_by("row").first()
        if first is not None and first.attributes.get("subject") == first.subject:
            keys.remove("subject")
    return keys
