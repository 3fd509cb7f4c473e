import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

from tests.releases.breaking_changes import breaking_changes

COMMITTED = Path(__file__).parents[2] / "docs" / "openapi.json"


@pytest.fixture(scope="module")
def schemas():
    out = StringIO()
    call_command("spectacular", "--format=openapi-json", "--fail-on-warn", "--validate", stdout=out)
    return json.loads(COMMITTED.read_text()), json.loads(out.getvalue())


def test_nothing_in_the_committed_schema_is_broken(schemas):
    assert list(breaking_changes(*schemas)) == []


def test_every_route_is_in_the_committed_schema(schemas):
    committed, current = schemas
    assert list(breaking_changes(current, committed)) == [], (
        "Run `make schema` to record additions."
    )
