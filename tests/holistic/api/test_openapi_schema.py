"""What the OpenAPI schema tells a reader or a generated client."""

import re
from typing import get_type_hints

import pytest
from drf_spectacular.generators import SchemaGenerator

from holistic.jobs.registry import KINDS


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


def test_bounds_have_the_names_that_json_schema_gives_them(schema):
    assert not re.search(r"'[gl][et]':", str(schema))


def test_components_are_named_without_the_suffix_of_their_class(schema):
    components = schema["components"]["schemas"]
    assert {"Run", "PaginatedRunList", "NewRunRequest", "PatchedMemberRequest"} <= components.keys()
    assert not [name for name in components if re.search("Schema|RequestRequest", name)]
    assert "title" not in components["NewRunRequest"]


def test_a_generated_client_sends_no_default_in_a_patch(schema):
    changes = schema["components"]["schemas"]["PatchedReadinessRuleRequest"]
    assert "required" not in changes
    assert not [name for name, field in changes["properties"].items() if "default" in field]


def test_a_job_with_no_schema_of_its_own_gives_only_counts_or_a_word(schema):
    components = schema["components"]["schemas"]
    assert components["Job"]["discriminator"]["mapping"]["memory.chat"].endswith("/ChatJob")
    for name in components["OtherJob"]["properties"]["kind"]["enum"]:
        if not name.startswith("tests."):
            assert get_type_hints(KINDS[name].handler)["return"] in (dict[str, int], str), name


def test_an_optional_field_of_a_request_has_its_default_in_words(schema):
    days = schema["components"]["schemas"]["PlanOrderRequest"]["properties"]["days"]
    assert ("default" in days, days["description"]) == (False, "Default: 1.")
