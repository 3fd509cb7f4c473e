import pytest

from tests.releases.breaking_changes import breaking_changes

TEXT = {"type": "string"}


def api(sent=None, received=None, needs=(), gives=("name",), path="/pets"):
    def content(name):
        return {
            "content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{name}"}}}
        }

    schemas = {
        "In": {"type": "object", "properties": sent or {"name": TEXT}, "required": needs},
        "Out": {"type": "object", "properties": received or {"name": TEXT}, "required": gives},
    }
    operation = {"requestBody": content("In"), "responses": {"200": content("Out")}}
    return {"paths": {path: {"post": operation}}, "components": {"schemas": schemas}}


@pytest.mark.parametrize(
    ("new", "faults"),
    [
        (api(), []),
        (api(sent={"name": {"type": ["string", "null"]}, "age": TEXT}), []),
        (api(received={"name": TEXT, "age": TEXT}), []),
        (api(path="/animals"), [": removed"]),
        (api(needs=["name"]), [" body.name: now required"]),
        (api(sent={"title": TEXT}), [" body.name: removed"]),
        (api(sent={"name": {**TEXT, "maxLength": 5}}), [" body.name: tighter maxLength"]),
        (api(sent={"name": {**TEXT, "enum": ["Rex"]}}), [" body.name: tighter enum"]),
        (api(received={"title": TEXT}), [" 200.name: removed"]),
        (api(received={"name": {"anyOf": [TEXT, {"type": "null"}]}}), [" 200.name: changed type"]),
        (api(gives=[]), [" 200.name: now optional"]),
    ],
)
def test_each_kind_of_break_is_found(new, faults):
    assert list(breaking_changes(api(), new)) == [f"POST /pets{fault}" for fault in faults]
