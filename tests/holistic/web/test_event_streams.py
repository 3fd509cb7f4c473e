import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from django.db import connection

from holistic.accounts.keys import revoke_key
from tests.support.api import run_jobs
from tests.support.chat import respond


def next_event(response):
    name, data, _ = (response.readline().decode().partition(": ")[2] for _ in range(3))
    return name.strip(), json.loads(data)


def work():
    try:
        run_jobs()
    finally:
        connection.close()


def test_a_sentence_arrives_while_the_model_writes_and_a_dropped_stream_loses_nothing(
    settings, connect, key, api, model, no_embeddings
):
    go_on = threading.Event()
    reply = respond("One. And then two.")
    model.script(replace(reply, pace=lambda so_far: "And" in so_far and go_on.wait(30)))
    headers = key | {"Accept": "text/event-stream"}

    def ask(method, path, body=None):
        client = connect()
        client.request(method, path, body, headers)
        return client, client.getresponse()

    client, first = ask("POST", "/api/user/ada/chat", '{"message": "Hello"}')
    assert (first.status, first.getheader("Content-Length")) == (200, None)
    with ThreadPoolExecutor() as worker:
        worker.submit(work)
        assert next_event(first) == ("delta", {"text": "One."})
        client.close()
        _, second = ask("GET", first.getheader("Location"))
        assert next_event(second) == ("delta", {"text": "One."})
        go_on.set()
        assert next_event(second) == ("delta", {"text": " And then two."})
        name, job = next_event(second)
    assert (name, job["result"]["text_response"]) == ("done", "One. And then two.")
    assert second.read() == b""

    _, third = ask("POST", "/api/user/ada/chat", '{"message": "Hello"}')
    revoke_key(key=api.key, now=api.key.created_at)
    run_jobs()
    name, problem = next_event(third)
    assert (name, problem["status"]) == ("error", 401)
