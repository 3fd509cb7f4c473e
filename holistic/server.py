"""The web server of `holistic serve`."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import get_resolver
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ThreadedTaskDispatcher

from holistic.api.job_answers import WHILE_WAITING
from holistic.api.server_errors import MAX_HEADER_BYTES, ProblemChannel
from holistic.jobs.uploads import MAX_UPLOAD_BYTES
from holistic.jobs.waiting import MAX_WAITERS

THREADS = 8


class Threads(ThreadedTaskDispatcher):
    def handler_thread(self, thread_no: int) -> None:
        try:
            super().handler_thread(thread_no)
        finally:
            # Each wait ends a thread, whose connection would stay open until it was collected.
            connection.close()


class WebServer:
    """waitress, with one more thread for each caller who waits on a job, so that none starves."""

    def __init__(self, host: str, port: int) -> None:
        self._django = get_wsgi_application()
        get_resolver().check()
        self._lock = threading.Lock()
        self._threads = THREADS
        proxy = {
            "trusted_proxy": settings.HOLISTIC_TRUSTED_PROXY,
            "trusted_proxy_headers": {"x-forwarded-proto"},
        }
        sockets: dict[int, Any] = {}
        self._server: Any = create_server(
            self._application,
            map=sockets,
            host=host,
            port=port,
            _dispatcher=Threads(),
            ident="holistic",
            connection_limit=2 * MAX_WAITERS,
            asyncore_use_poll=True,
            # A little above Django's own limits, so that the caller gets a problem that names them.
            max_request_body_size=MAX_UPLOAD_BYTES + 64 * 1024**2,
            max_request_header_size=MAX_HEADER_BYTES,
            **(proxy if settings.HOLISTIC_HTTPS else {}),
        )
        # waitress counts its own listening and waking sockets as connections.
        self._server.adj.connection_limit += len(sockets)
        for listener in sockets.values():
            if isinstance(listener, BaseWSGIServer):
                listener.channel_class = ProblemChannel
        name = f"[{host}]" if ":" in host else host
        self.address = f"http://{name}:{getattr(self._server, 'effective_port', port)}"
        if host not in {"0.0.0.0", "::"}:
            settings.ALLOWED_HOSTS.append(name)

    def start(self) -> None:
        self._resize(0)
        threading.Thread(target=self._server.run, name="web", daemon=True).start()

    def stop(self) -> None:
        self._server.task_dispatcher.shutdown(timeout=2)
        # The last answers are still in the sockets' buffers.
        time.sleep(0.1)

    def _application(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        environ[WHILE_WAITING] = self._spare_thread
        return self._django(environ, start_response)

    @contextmanager
    def _spare_thread(self) -> Iterator[None]:
        self._resize(+1)
        try:
            yield
        finally:
            self._resize(-1)

    def _resize(self, change: int) -> None:
        with self._lock:
            self._threads += change
            self._server.task_dispatcher.set_thread_count(self._threads)
