"""Many model calls at once, within one job."""

import contextvars
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import Generic, Self, TypeVar

from django.conf import settings

from holistic.llm.models import ModelCall
from holistic.llm.quota import admit_current_job
from holistic.llm.retries import call_sink, save_call

Key = TypeVar("Key")
Result = TypeVar("Result")


class CallPool(Generic[Key, Result]):
    """Threads for work that calls the model and makes no query.

    The thread that owns the pool writes their call log, so a job needs one database connection.
    """

    def __init__(self, size: int | None = None) -> None:
        self.size = size or settings.HOLISTIC_LLM_CONCURRENCY
        self._threads = ThreadPoolExecutor(self.size, thread_name_prefix="model")
        self._pending: dict[Future[Result], Key] = {}
        self._calls: SimpleQueue[ModelCall] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._write_log()

    def __len__(self) -> int:
        """How many results have yet to be collected."""
        return len(self._pending)

    def submit(self, key: Key, work: Callable[[], Result]) -> None:
        admit_current_job()  # Here, since it makes a query.
        context = contextvars.copy_context()
        context.run(call_sink.set, self._calls.put)
        self._pending[self._threads.submit(context.run, work)] = key

    def completed(self) -> Iterator[tuple[Key, Future[Result]]]:
        """Each piece of work as it ends, including any that is submitted meanwhile."""
        while self._pending:
            done, _ = wait(self._pending, return_when=FIRST_COMPLETED)
            self._write_log()
            for future in done:
                yield self._pending.pop(future), future

    def _write_log(self) -> None:
        while not self._calls.empty():
            save_call(self._calls.get())
