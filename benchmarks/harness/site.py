"""A web server on loopback, whose pages the caller sets."""

import ssl
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass
class Page:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0
    """Seconds before each header, so that a slow server is never silent for long."""


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        self.pages: dict[str, Page] = {}
        self.asked: list[Message] = []
        self.posted: list[tuple[str, Message, bytes]] = []
        self.closing = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Site

    def do_GET(self) -> None:
        self.server.asked.append(self.headers)
        page = self.server.pages.get(self.path, Page(status=404))
        is_known = page.headers.get("ETag", "") == self.headers["If-None-Match"]
        with suppress(OSError):
            self.send_response(304 if is_known else page.status)
            for name, value in {"Content-Length": str(len(page.body)), **page.headers}.items():
                self.flush_headers()
                self.server.closing.wait(page.delay)
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if is_known else page.body)

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) == length:
            self.server.posted.append((self.path, self.headers, body))
        self.do_GET()

    def log_message(self, *parts: Any) -> None:
        pass
