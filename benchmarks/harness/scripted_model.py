"""A provider on loopback that says what it is told to, in both wire formats.

Tests and benchmarks share it. It is no part of the product.
"""

import json
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from benchmarks.harness.replies import (
    Http,
    Say,
    chat_body,
    chat_chunks,
    responses_body,
    responses_events,
)


@dataclass(frozen=True)
class Seen:
    """A request that the provider received."""

    path: str
    headers: dict[str, str]
    raw: bytes
    client_port: int
    at: float = field(default_factory=time.monotonic)

    @property
    def body(self) -> dict[str, Any]:
        return dict(json.loads(self.raw))

    @property
    def messages(self) -> list[dict[str, Any]]:
        return list(self.body.get("messages") or self.body["input"])

    @property
    def prompt(self) -> str:
        """The text of every message and tool result."""
        return "\n".join(str(m.get("content") or m.get("output") or "") for m in self.messages)

    @property
    def format(self) -> dict[str, Any]:
        chat = self.body.get("response_format") or {}
        return {
            **chat,
            **chat.get("json_schema", {}),
            **self.body.get("text", {}).get("format", {}),
        }

    @property
    def schema(self) -> dict[str, Any]:
        return dict(self.format.get("schema", {}))

    @property
    def tools(self) -> list[str]:
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]


Step = Say | Http | str | dict[str, Any] | Callable[[Seen], Any]


class ScriptedModel:
    """Answers with each step of its script, then with `default`.

    A step is text, a dict to send as JSON, a `Say`, an `Http`, or a function from `Seen` to one.
    """

    def __init__(self, default: Step | None = None, *, delay: float = 0) -> None:
        self.default: Step = default or Http(418, {"error": {"message": "The script has run out."}})
        self.delay = delay
        self.requests: list[Seen] = []
        self.pages: dict[str, Any] = {}
        """The JSON that a GET of each path gives."""
        self._script: deque[Step] = deque()
        self._lock = threading.Lock()
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        # This wakes the server, which would otherwise finish its wait for a request.
        with suppress(OSError):
            self._server.socket.shutdown(socket.SHUT_RDWR)
        self._server.shutdown()
        self._server.server_close()

    @property
    def env(self) -> dict[str, str]:
        """The settings that point a server at this provider."""
        model = {"HOLISTIC_LLM_MODEL": "scripted", "HOLISTIC_LLM_TOOLS": "native"}
        return model | {"OPENAI_BASE_URL": self.url}

    def script(self, *steps: Step) -> None:
        self._script.extend(steps)

    def respond(self, seen: Seen) -> Http:
        with self._lock:
            self.requests.append(seen)
            step = self._script.popleft() if self._script else self.default
        if callable(step):
            step = step(seen)
        if not isinstance(step, Say | Http):
            step = Say(step if isinstance(step, str) else json.dumps(step))
        time.sleep(max(0, seen.at + self.delay + step.delay - time.monotonic()))
        if isinstance(step, Http):
            return step
        is_responses = seen.path.endswith("/responses")
        if seen.body.get("stream"):
            return Http(200, (responses_events if is_responses else chat_chunks)(step))
        return Http(200, (responses_body if is_responses else chat_body)(step))


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, model: ScriptedModel) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        seen = Seen(self.path, dict(self.headers), raw, self.client_address[1])
        self._send(self.server.model.respond(seen))

    def do_GET(self) -> None:
        page = self.server.model.pages.get(self.path)
        self._send(Http(200, page) if page else Http(404))

    def _send(self, answer: Http) -> None:
        if isinstance(answer.body, Iterator):
            return self._stream(answer.body)
        is_page = isinstance(answer.body, str)
        content = (answer.body if is_page else json.dumps(answer.body)).encode()
        headers = {"Content-Type": "text/html" if is_page else "application/json", **answer.headers}
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in {**headers, "Content-Length": str(len(content))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
        return None

    def _stream(self, events: Iterator[Any]) -> None:
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events:
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_: Any) -> None:
        pass
