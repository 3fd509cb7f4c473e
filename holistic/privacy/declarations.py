"""How an app says what it holds about members: `PERSONAL_DATA`, in its `personal_data` module."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from importlib import import_module
from typing import Any

from django.apps import apps
from django.db.models import Model, Q, QuerySet
from django.utils.module_loading import module_has_submodule

from holistic.accounts.models import Member


@dataclass(frozen=True)
class PersonalData:
    """A table with rows that belong to members. Declare a table before those that refer to it."""

    name: str
    """Its key in the export. Programs rely on it, so it never changes."""
    model: type[Model]
    path: str = "member"
    """The foreign keys that lead to the member."""
    _: KW_ONLY
    called: str = ""
    """What the Erase page calls the rows, if `name` is not plain enough."""
    also: Callable[[Member], QuerySet[Any]] | None = None
    """Rows of staff's datasets that name the member by their id, with no foreign key."""
    order: Sequence[str] = ()
    omit: Sequence[str] = ()
    """Fields that stay out of the export: secrets, and numbers that only code can read."""
    add: Sequence[str] = ()
    """Lookups that say what a foreign key means, such as `seed__name`."""
    compute: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """Exported values that a function reads from the row, such as a file that is compressed."""
    complete: Callable[[list[dict[str, Any]]], None] | None = None
    """Fills in, for a batch of exported rows, what they only point to."""
    exported: Q = field(default_factory=Q)
    """Narrows the export, where a table also holds rows that an import has not yet made current."""
    batch: int = 200
    """How many rows the export reads at once. Lower it where one row can be large."""
    before_erasure: Callable[[Member], None] | None = None
    """Runs in the transaction, before any row goes. It can keep shared rows in step."""
    after_erasure: Callable[[Member], None] | None = None
    """Drops copies that are kept outside the database."""

    def own_rows(self, member: Member) -> QuerySet[Any]:
        return self.model._base_manager.filter(**{self.path: member.pk})

    def rows(self, member: Member) -> QuerySet[Any]:
        if self.also is None:
            return self.own_rows(member)
        # With OR, the database would read the whole table.
        both = self.own_rows(member).values("pk").union(self.also(member).values("pk"))
        return self.model._base_manager.filter(pk__in=both)


def all_personal_data() -> list[PersonalData]:
    return [
        table
        for app in apps.get_app_configs()
        if module_has_submodule(app.module, "personal_data")
        for table in import_module(f"{app.name}.personal_data").PERSONAL_DATA
    ]
