"""What the OpenAPI schema tells a reader or a generated client."""

import pytest
from drf_spectacular.generators import SchemaGenerator


@pytest.fixture(scope="module")
def schema():
    return SchemaGenerator().get_schema(public=True)


def test_every_route_has_a_tag_a_summary_and_a_described_answer(schema):
    for path, methods in schema["paths"].items():
        for operation in methods.values():
            assert operation["operationId"].isidentifier(), path
            assert len(operation["tags"]) == 1, path
            assert operation["tags"] != ["user"], path
            assert 0 < len(operation["summary"]) <= 100, path
            answers = operation["responses"]
            assert all("content" in answers[code] for code in answers.keys() - {"204", "304"}), path


def test_a_route_that_starts_a_job_describes_its_result(schema):
    for path, methods in schema["paths"].items():
        if accepted := methods.get("post", {}).get("responses", {}).get("202"):
            name = accepted["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            assert "$ref" in str(schema["components"]["schemas"][name]["properties"]["result"]), (
                path
            )


def test_no_clock_time_claims_the_format_that_needs_an_offset(schema):
    assert "'format': 'time'" not in str(schema)
