"""The shared limits that the benchmark can't reach, at their edge and far past it."""

import json
from types import SimpleNamespace

import pytest

from benchmarks.harness.replies import Call
from holistic.llm import embeddings
from holistic.staff.views import searched
from tests.support.chat import calls, chat, respond


@pytest.mark.parametrize(("length", "ok"), [(200_000, True), (200_001, False), (2_000_000, False)])
def test_the_length_of_a_tools_arguments(api, ada, model, no_embeddings, length, ok):
    arguments = json.dumps({"category": "context", "key": "goal", "value": "swim"}).ljust(length)
    model.script(calls(Call("store_user_info", arguments)), respond())
    assert [use["ok"] for use in chat(api)["tool_calls"]] == [ok]
    assert ada.facts.count() == ok


def test_only_the_start_of_a_text_is_embedded(monkeypatch):
    def lengths(texts, batch_size):
        return [[len(text)] * embeddings.DIMENSIONS for text in texts]

    monkeypatch.setattr(embeddings.loader, "model", lambda: SimpleNamespace(embed=lengths))
    vectors = embeddings.embed(["x" * length for length in (1_999, 2_000, 20_000)])
    assert list(vectors[:, 0]) == [1_999, 2_000, 2_000]


@pytest.mark.parametrize("length", [500, 5_000])
def test_a_search_in_admin_is_cut(rf, length):
    assert searched(rf.get("/", {"q": "x" * length})) == "x" * 500
