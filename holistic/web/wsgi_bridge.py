"""Calling Django from a thread, as WSGI describes, and taking its answer a piece at a time."""

import io
import sys
import time
from collections.abc import Iterator, Mapping
from typing import IO, Any
from urllib.parse import unquote_to_bytes

from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections
from django.http import HttpResponseBase

from holistic.web.exchange import KEY, Exchange
from holistic.web.giving_way import serving_a_request

PIECE_BYTES = 256 * 1024

Scope = Mapping[str, Any]
Headers = list[tuple[bytes, bytes]]


def environ_of(scope: Scope, exchange: Exchange, body: IO[bytes] | None = None) -> dict[str, Any]:
    environ: dict[str, Any] = {}
    for name, value in scope["headers"]:
        # With an underscore, a caller's header could pass for one that a proxy sets.
        if b"_" not in name:
            key = "HTTP_" + name.decode("latin-1").upper().replace("-", "_")
            earlier = environ[key] + ("; " if name == b"cookie" else ",") if key in environ else ""
            environ[key] = earlier + value.decode("latin-1")
    environ.pop("HTTP_CONTENT_LENGTH", None)
    content_type = environ.pop("HTTP_CONTENT_TYPE", "")
    return environ | {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "CONTENT_TYPE": content_type,
        "CONTENT_LENGTH": "0" if body is None else str(exchange.body_bytes),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": io.BytesIO() if body is None else body,
        "wsgi.errors": sys.stderr,
        KEY: exchange,
    }


class DjangoResponse:
    """Django's response. Any thread may take its next piece, so a stream keeps no cursor open."""

    def __init__(self, django: WSGIHandler, environ: dict[str, Any]) -> None:
        self.status = 500
        self.headers: Headers = []
        self.piece = b""
        self.has_more = True
        with serving_a_request():
            self._response: HttpResponseBase = django(environ, self._start)
        is_wanted = environ["REQUEST_METHOD"] != "HEAD"
        self._chunks: Iterator[bytes] = iter(self._response if is_wanted else ())
        # A download of unknown length is made as it goes, which is not this thread's work.
        if not self._response.streaming or "Content-Length" in self._response:
            self._fill()

    def advance(self) -> None:
        """It then rests for as long as it worked, leaving the interpreter to other requests."""
        started = time.thread_time()
        close_old_connections()
        self._fill()
        time.sleep(time.thread_time() - started)

    def close(self) -> None:
        self.has_more = False
        self._response.close()

    def _start(self, status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
        self.status = int(status[:3])
        self.headers = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]

    def _fill(self) -> None:
        piece = bytearray()
        for chunk in self._chunks:
            piece += chunk
            if self._response.streaming and len(piece) >= PIECE_BYTES:
                break
        else:
            self.close()
        self.piece = bytes(piece)
