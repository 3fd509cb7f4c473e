"""Closing connections that send no request. uvicorn's own timer starts only after an answer."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

# Longer than proxies keep a connection, so that none is closed under their next request.
IDLE_SECONDS = 120

Peer = tuple[str, int]


class Listener(socket.socket):
    """A listening socket that knows how long each of its connections has had no request."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._idle: dict[Peer, tuple[socket.socket, float]] = {}

    def accept(self) -> tuple[socket.socket, Any]:
        connection, address = super().accept()
        self._idle[address[:2]] = (connection, time.monotonic())
        return connection, address

    @contextmanager
    def in_use(self, peer: Peer) -> Iterator[None]:
        connection, _ = self._idle.pop(peer, (None, 0))
        try:
            yield
        finally:
            if connection is not None:
                self._idle.setdefault(peer, (connection, time.monotonic()))

    async def close_idle(self) -> None:
        cutoff = time.monotonic() - IDLE_SECONDS
        for peer, (connection, since) in list(self._idle.items()):
            if since < cutoff or connection.fileno() < 0:
                del self._idle[peer]
                # The server then reads the end of the stream, and closes it in its own way.
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RD)
