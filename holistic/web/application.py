"""The ASGI application. A thread is used only while Django has work to do.

Django's own ASGI handler reads a whole body before any view runs, and gives each request a thread
and a database connection until its last byte is sent. So Django is called through WSGI instead.
"""

import asyncio
import json
from collections.abc import Callable, Coroutine, Hashable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeVar
from uuid import UUID
from weakref import WeakValueDictionary

from django.core.wsgi import get_wsgi_application

from holistic.api.problems import CONTENT_TYPE, problem_response
from holistic.errors import Problem, TooLarge
from holistic.jobs.streams import Shown
from holistic.web.body_limits import MB
from holistic.web.client import Client, Gone, Receive, Send
from holistic.web.database_errors import problem_behind
from holistic.web.event_stream import (
    KEEP_ALIVE,
    KEEP_ALIVE_SECONDS,
    MAX_STREAM_SECONDS,
    EventStream,
    event,
)
from holistic.web.exchange import Exchange
from holistic.web.waiting import Watcher
from holistic.web.wsgi_bridge import DjangoResponse, Scope, environ_of

MAX_HEADER_BYTES = 256 * 1024
# The caller's further requests wait their turn, and leave the other threads to everyone else.
THREADS_FOR_ONE_CALLER = 2

Result = TypeVar("Result")


class Application:
    def __init__(self) -> None:
        self._django = get_wsgi_application()
        self._watcher = Watcher()
        # Work that comes in bulk has its own threads, so ordinary requests never queue behind it.
        self._requests = ThreadPoolExecutor(8, "request")
        self._large_bodies = ThreadPoolExecutor(4, "large-body")
        self._downloads = ThreadPoolExecutor(1, "download")
        self._polls = ThreadPoolExecutor(2, "poll")
        self._after_waits = ThreadPoolExecutor(2, "after-wait")
        self._turns: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        client = Client(scope, receive, send)
        with suppress(Gone):
            try:
                answer, stream = await self._answer(scope, client)
            except Problem as problem:
                await _refuse(client, problem)
            else:
                if stream and scope["method"] != "HEAD":
                    await self._send_events(scope, answer, stream, client)
                else:
                    await self._deliver(answer, client)

    async def _answer(
        self, scope: Scope, client: Client
    ) -> tuple[DjangoResponse, EventStream | None]:
        _check_headers(scope)
        exchange = Exchange(body_bytes=client.declared_bytes, is_body_unread=client.is_sending)
        is_poll = scope["raw_path"].startswith(b"/api/jobs/") and b"prefer" in dict(
            scope["headers"]
        )
        answer = await self._ask(self._polls if is_poll else self._requests, scope, exchange)
        if (most := exchange.read_up_to) is not None:
            with SpooledTemporaryFile(MB) as body:
                size = await _read_body(client, body, most)
                exchange = Exchange(size, is_repeat=True, retry_after=exchange.retry_after)
                threads = self._large_bodies if size > MB else self._requests
                answer = await self._ask(threads, scope, exchange, body)
        if exchange.wait_for:
            answer = await self._after_waiting(scope, client, *exchange.wait_for)
        return answer, exchange.stream

    async def _after_waiting(
        self, scope: Scope, client: Client, job_id: UUID, seconds: int
    ) -> DjangoResponse:
        await _while_connected(client, self._watcher.ended(job_id), seconds)
        # A route may wait unasked, and an unfinished job must still be a 202.
        headers = [*scope["headers"], (b"prefer", b"wait=%d" % seconds)]
        return await self._job({**scope, "headers": headers}, job_id)

    async def _send_events(
        self, scope: Scope, start: DjangoResponse, stream: EventStream, client: Client
    ) -> None:
        await client.start(200, [h for h in start.headers if h[0].lower() != b"content-length"])
        await client.write(start.piece)
        await _while_connected(client, self._relay(stream, client), MAX_STREAM_SECONDS)
        end = await self._job(scope, stream.job_id, stream)
        await client.write(
            end.piece if end.status == 200 else event("error", json.loads(end.piece))
        )
        await client.finish()

    async def _relay(self, stream: EventStream, client: Client) -> None:
        with self._watcher.watching(stream.job_id, is_streamed=True) as watch:
            while not watch.ended.is_set():
                if news := stream.catch_up(Shown(**watch.shown or {})):
                    await client.write(news)
                elif not await watch.next_change(KEEP_ALIVE_SECONDS):
                    await client.write(KEEP_ALIVE)

    async def _job(
        self, scope: Scope, job_id: UUID, stream: EventStream | None = None
    ) -> DjangoResponse:
        """The job as the caller's own GET finds it, so a key revoked meanwhile sees nothing."""
        get = {"method": "GET", "raw_path": f"/api/jobs/{job_id}".encode(), "query_string": b""}
        exchange = Exchange(is_repeat=True, has_waited=True, stream=stream)
        return await self._ask(self._after_waits, {**scope, **get}, exchange)

    async def _ask(
        self, threads: Executor, scope: Scope, exchange: Exchange, body: IO[bytes] | None = None
    ) -> DjangoResponse:
        environ = environ_of(scope, exchange, body)
        turns = asyncio.Semaphore(THREADS_FOR_ONE_CALLER)
        async with self._turns.setdefault((threads, _caller(scope)), turns):
            return await _on(threads, lambda: DjangoResponse(self._django, environ))

    async def _deliver(self, answer: DjangoResponse, client: Client) -> None:
        await client.start(answer.status, answer.headers)
        await client.write(answer.piece)
        if answer.has_more:
            await self._stream(answer, client)
        await client.finish()

    async def _stream(self, answer: DjangoResponse, client: Client) -> None:
        """Writing waits while the client is behind, so a download is made as fast as it is read."""
        left = asyncio.create_task(client.left())
        try:
            while answer.has_more and not left.done():
                await _on(self._downloads, answer.advance)
                await client.write(answer.piece)
        finally:
            left.cancel()
            if answer.has_more:
                self._downloads.submit(answer.close)


async def _while_connected(client: Client, work: Coroutine[Any, Any, None], seconds: float) -> None:
    working, left = asyncio.create_task(work), asyncio.create_task(client.left())
    try:
        await asyncio.wait([working, left], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if left.done():
            raise Gone
    finally:
        working.cancel()
        left.cancel()


async def _on(threads: Executor, work: Callable[[], Result]) -> Result:
    return await asyncio.get_running_loop().run_in_executor(threads, work)


def _caller(scope: Scope) -> Hashable:
    """A key or a browser, and the member, job or plan in the path, since one key serves many."""
    headers = dict(scope["headers"])
    credentials = map(headers.get, (b"authorization", b"x-api-key", b"cookie"))
    return *credentials, *scope["raw_path"].split(b"/")[:4]


def _check_headers(scope: Scope) -> None:
    address = len(scope["raw_path"]) + len(scope["query_string"])
    if address + sum(len(name) + len(value) for name, value in scope["headers"]) > MAX_HEADER_BYTES:
        detail = f"A request's address and headers may have at most {MAX_HEADER_BYTES // 1024} KB."
        raise TooLarge(detail, status=431)


async def _read_body(client: Client, file: IO[bytes], most: int) -> int:
    try:
        return await client.read_body(file, most)
    except OSError as error:
        raise problem_behind(error) or error from None


async def _refuse(client: Client, problem: Problem) -> None:
    body = problem_response(problem).content
    headers = [(b"content-type", CONTENT_TYPE.encode()), (b"content-length", b"%d" % len(body))]
    await client.start(problem.status, headers)
    await client.write(body)
    await client.finish()
