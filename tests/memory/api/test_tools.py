import re
from pathlib import Path
from typing import Annotated

import pytest
from pydantic import Field

from holistic.accounts.models import Member
from holistic.llm import tools
from holistic.llm.tool_declarations import markdown_table
from holistic.llm.tools import ToolContext, ToolResult, all_tools, tool
from memory.character.selection import default_character
from memory.chat.offer import offer_for
from tests.support.api import Api

pytestmark = pytest.mark.usefixtures("no_embeddings")

GEMINI_KEYWORDS = {"type", "description", "enum", "items", "properties", "required"}
GEMINI_KEYWORDS |= {"minimum", "maximum", "minItems", "maxItems"}


def declared(api, provider):
    return {
        each["name"]: each for each in api.get(f"/api/tools?provider={provider}").json()["tools"]
    }


def nodes(schema, depth=1):
    yield schema, depth
    for option in schema.get("anyOf", []):
        yield from nodes(option, depth)
    for part in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from nodes(part, depth + 1)


def test_one_function_adds_a_tool_everywhere(api, model, monkeypatch):
    all_tools()
    monkeypatch.setattr(tools, "_registry", dict(tools._registry))

    @tool()
    def log_water(
        context: ToolContext, glasses: Annotated[int, Field(ge=1)], note: str | None = None
    ) -> ToolResult:
        """Record water."""
        return ToolResult(message=f"{context.member.user_id} drank {glasses}.", data={"note": note})

    glasses, note = {"type": "integer", "minimum": 1}, {"type": "string"}
    named = {"name": "log_water", "description": "Record water."}
    assert declared(api, "gemini")["log_water"] == named | {
        "parameters": {
            "type": "object",
            "properties": {"glasses": glasses, "note": note},
            "required": ["glasses"],
        }
    }
    assert declared(api, "openai")["log_water"] == named | {
        "type": "function",
        "strict": True,
        "parameters": {
            "type": "object",
            "properties": {"glasses": glasses, "note": {"anyOf": [note, {"type": "null"}]}},
            "required": ["glasses", "note"],
            "additionalProperties": False,
        },
    }
    answer = api.post("/api/user/ada/tools/log_water", {"glasses": 2, "note": None})
    assert answer.json() == {"ok": True, "message": "ada drank 2.", "data": {"note": None}}
    assert api.post("/api/user/ada/tools/log_water", {"glasses": 0}).status_code == 400
    model.script("Hello.")
    api.job("/api/user/ada/chat", {"message": "Hi"})
    assert "log_water" in model.requests[0].tools
    assert "| `log_water` | `glasses*`, `note` | Record water. |" in markdown_table(all_tools())


def test_openai_declarations_keep_the_strict_rules(api):
    for each in [*declared(api, "openai").values(), offer_for(default_character()).final_tool]:
        assert re.fullmatch(r"[\w-]{1,64}", each["name"])
        assert each["parameters"]["type"] == "object"
        for node, depth in nodes(each["parameters"]):
            assert depth <= 10
            assert not {"allOf", "oneOf", "default", "$ref"} & set(node)
            if node.get("type") == "object":
                assert node["required"] == list(node["properties"])
                assert node["additionalProperties"] is False


def test_gemini_declarations_keep_to_its_subset(api):
    for each in declared(api, "gemini").values():
        for node, _ in nodes(each.get("parameters", {"type": "string"})):
            assert set(node) <= GEMINI_KEYWORDS
            assert node["type"] in {"object", "array", "string", "integer", "number", "boolean"}
            assert all(isinstance(choice, str) for choice in node.get("enum", []))
            assert node["type"] != "object" or node["properties"]
            assert node["type"] != "array" or node["items"]


def test_the_docs_table_is_current():
    page = (Path(__file__).parents[3] / "docs" / "memory.md").read_text()
    assert markdown_table(all_tools()) in page, "Paste in the output of `holistic tools`."


def test_bad_calls_are_refused_and_create_no_member(api):
    assert api.get("/api/tools?provider=other").status_code == 400
    assert api.post("/api/user/ada/tools/teleport", {}).status_code == 404
    assert api.post("/api/user/ada/tools/task_action", {"action": "create"}).status_code == 400
    assert not Member.objects.exists()


def test_a_tools_own_refusal_is_200(api):
    answer = api.post("/api/user/ada/tools/task_action", {"action": "delete", "task_text": "x"})
    assert (answer.status_code, answer.json()["ok"]) == (200, False)


@pytest.mark.parametrize(
    ("key", "statuses"), [({"read_only": True}, [200, 403]), ({"member": "bob"}, [404, 404])]
)
def test_keys_reach_only_what_they_may(ada, bob, key, statuses):
    client = Api(**(key | {"member": bob} if "member" in key else key))
    read = client.post("/api/user/ada/tools/recall_story", {"story_key": "kite"})
    write = client.post("/api/user/ada/tools/task_action", {"action": "create", "task_text": "x"})
    assert [read.status_code, write.status_code] == statuses
