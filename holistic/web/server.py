"""The web server of `holistic serve`: uvicorn, on a thread beside the supervisor."""

import resource
import socket
import sys
import threading
from typing import Any, cast

import uvicorn
from django.conf import settings
from django.urls import get_resolver
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from holistic.web.application import MAX_HEADER_BYTES, Application
from holistic.web.idle_connections import IDLE_SECONDS, Listener

MAX_CONNECTIONS = 10_000
BACKLOG = 4_096
UNREAD_ANSWER_SECONDS = 120
GRACE_SECONDS = 2
# Beside a busy thread, a request waits this long after each query. Python's default is 5 ms.
SWITCH_SECONDS = 0.0002


class WebServer:
    def __init__(self, host: str, port: int) -> None:
        self._application: Any = ProxyHeadersMiddleware(
            cast(Any, Application()), settings.HOLISTIC_TRUSTED_PROXY
        )
        get_resolver().check()
        self._listener = _listen(host, port)
        name = f"[{host}]" if ":" in host else host
        self.address = f"http://{name}:{self._listener.getsockname()[1]}"
        if host not in {"0.0.0.0", "::"}:
            settings.ALLOWED_HOSTS.append(name)
        config = uvicorn.Config(
            self._serve,
            interface="asgi3",
            loop="asyncio",
            # The other parser sets no limit on a request's headers.
            http="h11",
            # Above the application's own limit, which answers with a problem that names it.
            h11_max_incomplete_event_size=4 * MAX_HEADER_BYTES,
            ws="none",
            lifespan="off",
            proxy_headers=False,
            limit_concurrency=_most_connections(),
            backlog=BACKLOG,
            timeout_keep_alive=IDLE_SECONDS,
            callback_notify=self._listener.close_idle,
            timeout_notify=1,
            timeout_graceful_shutdown=GRACE_SECONDS,
            log_config=None,
            access_log=False,
            server_header=False,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(
            target=self._server.run, args=[[self._listener]], name="web", daemon=True
        )

    def start(self) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        self._thread.start()

    def stop(self) -> None:
        self._server.should_exit = True
        self._thread.join(GRACE_SECONDS + 2)

    async def _serve(self, scope: Any, receive: Any, send: Any) -> None:
        # This comes before the proxy's headers are read, which replace the client's address.
        with self._listener.in_use(scope["client"]):
            await self._application(scope, receive, send)


def _listen(host: str, port: int) -> Listener:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    bound = socket.create_server((host, port), family=family, backlog=BACKLOG)
    listener = Listener(fileno=bound.detach())
    # Each connection inherits these.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        timeout = UNREAD_ANSWER_SECONDS * 1000
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, timeout)
    return listener


def _most_connections() -> int:
    """A connection takes a file, and its body may take another. The usual limit is only 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MAX_CONNECTIONS
    files = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return files // 2
