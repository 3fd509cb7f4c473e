import http.client
from contextlib import ExitStack, closing

import pytest
from django.db import connection

from holistic.web.server import WebServer


@pytest.fixture
def start_server(transactional_db, settings, monkeypatch):
    """Starts the real web server, and gives a function that opens connections to it."""
    # Otherwise its threads would keep the test database open.
    monkeypatch.setitem(connection.settings_dict, "CONN_MAX_AGE", 0)
    settings.ALLOWED_HOSTS = ["testserver"]
    with ExitStack() as stack:

        def start():
            server = WebServer("127.0.0.1", 0)
            server.start()
            stack.callback(server.stop)
            host = server.address.removeprefix("http://")
            return lambda: stack.enter_context(
                closing(http.client.HTTPConnection(host, timeout=30))
            )

        yield start


@pytest.fixture
def connect(start_server):
    return start_server()


@pytest.fixture
def key(api):
    return {"X-API-Key": api.secret, "Content-Type": "application/json"}
