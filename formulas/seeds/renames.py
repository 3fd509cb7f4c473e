"""Which field of one version is which field of another, so that labels follow a new name."""

from collections.abc import Collection, Mapping

from django.db import transaction

from formulas.language import Formula, SeedField
from formulas.models import Seed, SeedVersion
from holistic.errors import Conflict, Invalid
from holistic.tables import column_key

History = dict[int, dict[int, dict[str, str]]]
"""Renames, by seed and by version."""


def only_in(formula: Formula, *, not_in: Formula) -> list[SeedField]:
    others = {column_key(field.name) for field in not_in.fields}
    return [field for field in formula.fields if column_key(field.name) not in others]


def evident_renames(before: Formula, after: Formula) -> dict[str, str]:
    """Old names and new, where nothing else differs. A bare name is its own question."""
    gone, new = only_in(before, not_in=after), only_in(after, not_in=before)

    def alike(field: SeedField, among: list[SeedField]) -> list[str]:
        asked = (field.type, field.values, field.description)
        return [each.name for each in among if (each.type, each.values, each.description) == asked]

    return {
        old.name: names[0]
        for old in gone
        if old.values or old.description
        if len(names := alike(old, new)) == len(alike(old, gone)) == 1
    }


def checked_renames(before: Formula, after: Formula, renames: Mapping[str, str]) -> dict[str, str]:
    """The renames in the versions' own spelling."""
    olds, news = ({column_key(f.name): f for f in each.fields} for each in (before, after))
    found: dict[str, str] = {}
    for source, target in renames.items():
        old, new = olds.get(column_key(source)), news.get(column_key(target))
        if old is None:
            raise Invalid({"renames": f"The version before has no field {source[:200]}."})
        if new is None:
            raise Invalid({"renames": f"This version has no field {target[:200]}."})
        if old.type != new.type:
            raise Invalid({"renames": f"{old.name} and {new.name} have different types."})
        if new.name in found.values():
            raise Invalid({"renames": f"Only one field can become {new.name}."})
        found[old.name] = new.name
    return found


@transaction.atomic
def set_renames(version: SeedVersion, renames: Mapping[str, str]) -> None:
    """Say which of a draft's fields had another name in the version before."""
    version.seed = seed = Seed.objects.select_for_update().get(pk=version.seed_id)
    if not version.may_rename:
        raise Conflict(
            "Renames can change only in a draft that is newer than the published version."
        )
    before = seed.version(version.number - 1).formula
    version.renames = checked_renames(before, version.formula, renames)
    SeedVersion.objects.bulk_update([version], ["renames"])


def history_of(seeds: Collection[int]) -> History:
    found: History = {seed: {} for seed in seeds}
    rows = SeedVersion.objects.filter(seed__in=seeds).exclude(renames={})
    for seed, number, renames in rows.values_list("seed", "number", "renames"):
        found[seed][number] = renames
    return found


class FieldNames:
    """Translates the names of any version's fields to those of one version."""

    def __init__(self, version: SeedVersion, history: History | None = None) -> None:
        """The version need not be stored yet. Many seeds can share one `history_of`."""
        self._number, self.formula = version.number, version.formula
        self._own = {column_key(field.name): field.name for field in self.formula.fields}
        history = history or history_of([version.seed_id])
        known = history[version.seed_id] | {version.number: version.renames}
        self._renames = {
            number: {column_key(old): column_key(new) for old, new in known[number].items()}
            for number in sorted(known)
            if known[number]
        }

    def of(self, names: list[str], number: int) -> dict[str, str]:
        """For each of version `number`'s names that this version has, its name here."""
        steps = [step for at, step in self._renames.items() if number < at <= self._number]
        steps += [
            {new: old for old, new in step.items()}
            for at, step in reversed(self._renames.items())
            if self._number < at <= number
        ]
        keys = {name: column_key(name) for name in names}
        for step in steps:
            taken = set(step.values()).difference(step)
            keys = {name: step.get(key, key) for name, key in keys.items() if key not in taken}
        # A draft's rename may have been abandoned, and the first name used again.
        unclaimed = set(self._own).difference(keys.values())
        return {
            name: self._own[key if key in self._own else column_key(name)]
            for name, key in keys.items()
            if key in self._own or column_key(name) in unclaimed
        }

    def of_any(self, columns: list[str]) -> dict[str, str]:
        """For columns and examples, which may use the names of any version."""
        found = self.of(columns, self._number)
        for number in (n for at in self._renames for n in (at - 1, at)):
            for column, name in self.of(columns, number).items():
                if name not in found.values():
                    found.setdefault(column, name)
        return found
