import http.client
import json

import pytest

from holistic.server import WebServer


@pytest.fixture
def connection(settings):
    settings.ALLOWED_HOSTS = []
    server = WebServer("127.0.0.1", 0)
    server.start()
    connection = http.client.HTTPConnection(server.address.removeprefix("http://"), timeout=20)
    yield connection
    connection.close()
    server.stop()


@pytest.mark.parametrize(
    ("headers", "status", "code", "cause"),
    [
        ({"Content-Length": str(20 * 1024**3)}, 413, "too_large", "2,048 MB"),
        ({"X-Padding": "x" * 256 * 1024}, 431, "too_large", "256 KB"),
        ({"Content-Length": "many"}, 400, "bad_request", "Content-Length"),
    ],
)
def test_what_the_web_server_refuses_is_a_problem_too(connection, headers, status, code, cause):
    connection.request("POST", "/api/datasets", headers=headers)
    answer = connection.getresponse()
    problem = json.load(answer)
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert (answer.status, problem["status"], problem["code"]) == (status, status, code)
    assert cause in problem["detail"]
