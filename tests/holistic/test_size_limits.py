"""The shared limits that the benchmark can't reach, at their edge and far past it."""

import http.client
import json
import select
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from benchmarks.harness.replies import Call
from holistic import server
from holistic.llm import embeddings
from holistic.staff.views import searched
from tests.support.chat import calls, chat, respond


def test_connections_past_the_limit_wait_for_one_to_close(settings, monkeypatch):
    settings.ALLOWED_HOSTS = []
    monkeypatch.setattr(server, "MAX_WAITERS", 2)
    web = server.WebServer("127.0.0.1", 0)

    def ask(connection):
        connection.request("GET", "/api/nothing")
        return connection

    def status(connection):
        with connection.getresponse() as answer:
            answer.read()
            return answer.status

    with ExitStack() as stack:
        web.start()
        stack.callback(web.stop)
        host = web.address.removeprefix("http://")
        every = [http.client.HTTPConnection(host, timeout=20) for _ in range(40)]
        for each in every:
            ask(stack.enter_context(closing(each)))
        held, waiting = every[:4], every[4:]
        assert [status(each) for each in held] == [404] * 4
        assert [status(ask(each)) for each in held] == [404] * 4
        assert select.select([each.sock for each in waiting], [], [], 0)[0] == []
        held[0].close()
        for each in waiting:
            assert status(each) == 404
            each.close()


@pytest.mark.parametrize(("length", "ok"), [(200_000, True), (200_001, False), (2_000_000, False)])
def test_the_length_of_a_tools_arguments(api, ada, model, no_embeddings, length, ok):
    arguments = json.dumps({"category": "context", "key": "goal", "value": "swim"}).ljust(length)
    model.script(calls(Call("store_user_info", arguments)), respond())
    assert [use["ok"] for use in chat(api)["tool_calls"]] == [ok]
    assert ada.facts.count() == ok


def test_only_the_start_of_a_text_is_embedded(monkeypatch):
    def lengths(texts, batch_size):
        return [[len(text)] * embeddings.DIMENSIONS for text in texts]

    monkeypatch.setattr(embeddings, "_model", lambda: SimpleNamespace(embed=lengths))
    vectors = embeddings.embed(["x" * length for length in (1_999, 2_000, 20_000)])
    assert list(vectors[:, 0]) == [1_999, 2_000, 2_000]


@pytest.mark.parametrize("length", [500, 5_000])
def test_a_search_in_admin_is_cut(rf, length):
    assert searched(rf.get("/", {"q": "x" * length})) == "x" * 500
