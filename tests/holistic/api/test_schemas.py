"""How the shared field types read requests and write responses."""

from datetime import UTC, date, datetime
from types import SimpleNamespace
from typing import Annotated

import pytest
from django.db import OperationalError
from pydantic import Field

from holistic.accounts.models import Member
from holistic.api.job_responses import JobResponse
from holistic.api.schemas import (
    Date,
    FormSchema,
    Integer,
    Omittable,
    Schema,
    Source,
    for_patch,
    id_in,
    one_of,
    trimmed,
)
from holistic.errors import Invalid, as_invalid
from holistic.jobs.models import Job


class VisitRequest(Schema):
    name: Annotated[str, trimmed(3)]
    count: Omittable[Integer] = None
    day: Date | None = Field(default_factory=date.today)
    kind: Annotated[str, one_of(["call", "walk"])] = "call"
    member: Annotated[Member, id_in(Member.objects.all())] | None = None


def read(schema, **fields):
    """What was sent or, if it is refused, the paths in `errors`."""
    try:
        with as_invalid():
            return schema.model_validate(fields).sent()
    except Invalid as refusal:
        return list(refusal.errors)


@pytest.mark.parametrize(
    ("field", "sent", "value"),
    [
        ("name", "\x1c abc\n", "abc"),
        ("name", 12, "12"),
        ("count", "7", 7),
        ("day", "2027-1-5", date(2027, 1, 5)),
        ("day", None, None),
    ],
)
def test_a_field_is_read_and_unknown_ones_are_ignored(field, sent, value):
    body = {"name": "a", field: sent, "unknown": 1}
    assert read(VisitRequest, **body) == {"name": "a", field: value}


@pytest.mark.parametrize("schema", [VisitRequest, for_patch(VisitRequest)])
@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("name", [None, "", " ", "abcd", True]),
        ("count", [None, "", True, 1.5]),
        ("day", [0, "86400", "2027-02-30", "2027-01-05T00:00:00"]),
        ("kind", [None, "Call", []]),
    ],
)
def test_a_bad_value_is_refused_under_its_field(schema, field, values):
    for value in values:
        assert read(schema, **{"name": "a", field: value}) == [field], value


def test_an_id_gives_its_row_and_an_unknown_one_is_listed_with_other_faults(ada):
    assert read(VisitRequest, name="a", member=ada.pk)["member"] == ada
    for unknown in (ada.pk + 1, 10**30, True):
        assert read(VisitRequest, member=unknown) == ["name", "member"]


def test_a_patch_needs_no_field_and_applies_no_default():
    assert read(VisitRequest) == ["name"]
    assert read(for_patch(VisitRequest)) == {}


def test_an_empty_field_of_a_form_is_left_out():
    class Form(FormSchema):
        limit: int = 10

    assert (read(Form, limit=""), read(Form, limit=" ")) == ({}, ["limit"])


@pytest.mark.parametrize(
    ("zone", "written"),
    [("UTC", "2027-01-05T23:00:00.120000Z"), ("Asia/Kolkata", "2027-01-06T04:30:00.120000+05:30")],
)
def test_a_job_has_times_in_the_servers_zone_and_its_error_as_stored(api, settings, zone, written):
    settings.TIME_ZONE = zone
    error = {"detail": "Gone.", "hint": ["more"]}
    at = datetime(2027, 1, 5, 23, 0, 0, 120_000, tzinfo=UTC)
    job = Job.objects.create(requested_by={}, input={}, created_at=at, error=error)
    body = api.get(JobResponse(job)["Location"]).json()
    assert (body["created_at"], body["finished_at"], body["error"]) == (written, None, error)


def test_a_database_failure_in_a_response_is_not_hidden():
    def fail(row):
        raise OperationalError

    class Inner(Schema):
        value: Annotated[int, Source(fail)]

    class Outer(Schema):
        inner: Inner

    with pytest.raises(OperationalError):
        Outer.dump(SimpleNamespace(inner=object()))
