"""The base class and the field types with which routes declare their bodies and queries."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from operator import attrgetter
from typing import Annotated, Any, Literal, TypeVar

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.dateparse import parse_date
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    create_model,
    model_validator,
)

Value = TypeVar("Value")


@dataclass(frozen=True)
class Source:
    """Where a response's field comes from: a dotted path from the row, or a function of the row."""

    where: str | Callable[[Any], Any]

    def read(self, row: object) -> Any:
        return attrgetter(self.where)(row) if isinstance(self.where, str) else self.where(row)


class Schema(BaseModel):
    """A body or a query. OpenAPI names `RunSchema` "Run", and `BudgetRequest` "BudgetRequest"."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @classmethod
    def dump(cls, row: object, **given: Any) -> dict[str, Any]:
        """A response's body. The fields that are not given are read from the row."""
        # The warnings are about fields marked `SkipValidation`, which go out as they were stored.
        return cls.model_validate(cls._read(row, given)).model_dump(warnings=False)

    @classmethod
    def dump_many(cls, rows: Iterable[object]) -> list[dict[str, Any]]:
        return [cls.dump(row) for row in rows]

    def sent(self) -> dict[str, Any]:
        """The fields that the request did not leave out."""
        return {name: getattr(self, name) for name in self.model_fields_set}

    @model_validator(mode="before")
    @classmethod
    def _read_nested_row(cls, value: object) -> object:
        return value if isinstance(value, dict) else cls._read(value, {})

    @classmethod
    def _read(cls, row: object, given: dict[str, Any]) -> dict[str, Any]:
        # pydantic's `from_attributes` would report a database's failure as a validation error.
        fields = dict(given)
        for name, field in cls.model_fields.items():
            if name not in given:
                sources = (each for each in field.metadata if isinstance(each, Source))
                fields[name] = next(sources, Source(name)).read(row)
        return fields


class FormSchema(Schema):
    """A form or a query in which an empty field counts as left out."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if value != ""}


def for_patch(schema: type[Schema]) -> type[Schema]:
    """The same fields, of which any may be left out. `sent()` then gives the changes."""
    fields: dict[str, Any] = {
        name: (field.rebuild_annotation(), Field(None, description=field.description))
        for name, field in schema.model_fields.items()
    }
    return create_model(schema.__name__, __base__=Schema, **fields)


def _refuse_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("Give a whole number")
    return value


def _strip(value: object) -> object:
    return value.strip() if isinstance(value, str) else value


def _read_date(value: object) -> date:
    """pydantic's own type would also read a number, as seconds since 1970."""
    if isinstance(value, str) and (day := parse_date(value)):
        return day
    raise ValueError("Write a date like 2027-01-11")


NOT_BOOLEAN = BeforeValidator(_refuse_boolean)
"""pydantic would read `true` as 1. Put this after any bounds, so that OpenAPI shows them."""
Integer = Annotated[int, NOT_BOOLEAN]
Date = Annotated[date, BeforeValidator(_read_date)]
Timestamp = Annotated[datetime, AfterValidator(timezone.localtime)]
"""It is written in HOLISTIC_TIME_ZONE."""
Omittable = Annotated[Value | None, GetPydanticSchema(lambda kind, build: build(kind)["schema"])]
"""A field that is None when it is left out, but that may not be sent as null."""


def trimmed(max_length: int, *, allow_blank: bool = False) -> GetPydanticSchema:
    """Text that is measured after `str.strip()`, which removes more than pydantic's option does."""
    text = Annotated[str, Field(min_length=None if allow_blank else 1, max_length=max_length)]
    return _as(Annotated[text, BeforeValidator(_strip)])


def one_of(choices: Iterable[str]) -> GetPydanticSchema:
    """Like `Literal`, for choices that are listed elsewhere."""
    return _as(Literal[tuple(map(str, choices))])


def id_in(rows: "QuerySet[Any]") -> GetPydanticSchema:
    """A row, which the request names by its id."""

    def find(pk: int) -> Any:
        if row := rows.filter(pk=pk).first():
            return row
        raise ValueError(f"There is no {rows.model._meta.verbose_name} {pk}")

    return _as(Annotated[Integer, AfterValidator(find)])


def _as(kind: object) -> GetPydanticSchema:
    """Validate a field as a type that is made at run time, and so can't be its annotation."""
    return GetPydanticSchema(lambda _, build: build.generate_schema(kind))
