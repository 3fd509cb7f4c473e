"""One request's client, over ASGI. All waiting for it happens here, on no thread."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import IO, Any

from holistic.errors import Problem
from holistic.metrics.counting import count_request
from holistic.web.wsgi_bridge import Headers, Scope

SILENCE_SECONDS = 60
LINGER_SECONDS = 5
LINGER_BYTES = 64 * 1024**2
# A body comes in pieces of up to 256 KB, so one client can take about 50 MB a second.
PAUSE_SECONDS = 0.005

Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]


class Gone(Exception):
    """The client has closed the connection."""


class Client:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._asked = scope["method"], scope["path"], time.monotonic()
        headers = dict(scope["headers"])
        is_chunked = b"transfer-encoding" in headers
        self.declared_bytes = 0 if is_chunked else int(headers.get(b"content-length", 0))
        self.is_sending = is_chunked or self.declared_bytes > 0

    async def read_body(self, file: IO[bytes], most: int) -> int:
        """The number of bytes read. It stops once that is over `most`."""
        while self.is_sending and file.tell() <= most:
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    file.write(await self._next_bytes())
            except TimeoutError:
                detail = f"None of the body arrived for {SILENCE_SECONDS} seconds."
                raise Problem(detail, code="request_timeout", status=408) from None
        size = file.tell()
        file.seek(0)
        return size

    async def left(self) -> None:
        """Return when the connection closes."""
        with suppress(Gone):
            while True:
                await self._next_bytes()

    async def start(self, status: int, headers: Headers) -> None:
        closing = [(b"connection", b"close")] if self.is_sending else []
        await self._send(
            {"type": "http.response.start", "status": status, "headers": headers + closing}
        )
        method, path, since = self._asked
        count_request(method, path, status, time.monotonic() - since)

    async def write(self, piece: bytes) -> None:
        await self._send({"type": "http.response.body", "body": piece, "more_body": True})

    async def finish(self) -> None:
        # Closing on unread bytes resets the connection, and the client may then miss its answer.
        with suppress(Gone, TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS):
                dropped = 0
                while self.is_sending and dropped < LINGER_BYTES:
                    dropped += len(await self._next_bytes())
        await self._send({"type": "http.response.body"})

    async def _next_bytes(self) -> bytes:
        message = await self._receive()
        if message["type"] == "http.disconnect":
            raise Gone
        self.is_sending = message.get("more_body", False)
        if self.is_sending:
            await asyncio.sleep(PAUSE_SECONDS)
        return bytes(message.get("body", b""))
