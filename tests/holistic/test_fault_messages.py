from datetime import date, datetime
from typing import Annotated, Literal
from uuid import UUID

import pytest
from pydantic import Field, TypeAdapter

from holistic.errors import Invalid, as_invalid


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        (int, "", "Give a whole number."),
        (Annotated[float, Field(ge=4)], 1, "It must be 4 or more."),
        (Annotated[str, Field(min_length=1)], "", "This can't be empty."),
        (Annotated[str, Field(max_length=2000)], "a" * 2001, "Write at most 2,000 characters."),
        (Literal["a", "b"], "{c}", "Choose 'a' or 'b'."),
        (date, "soon", "Write a date like 2027-01-11."),
        (
            Annotated[date, Field(le=date(2200, 1, 1))],
            "2300-01-01",
            "It must be 2200-01-01 or earlier.",
        ),
        (datetime, "soon", "Write a date and time like 2027-01-11T09:30."),
        (UUID, "7", "This is not a valid id."),
        (dict[str, int], [1], "Give an object, with names and values."),
    ],
)
def test_a_refusal_says_what_to_do(kind, value, message):
    with pytest.raises(Invalid) as refusal, as_invalid():
        TypeAdapter(kind).validate_python(value)
    assert refusal.value.detail == message
