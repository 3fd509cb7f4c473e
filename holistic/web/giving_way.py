"""Letting other requests go first in a long computation, as Python runs one thread at a time."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

PAUSE_PER_SECOND_WORKED = 3

Item = TypeVar("Item")

_serving: set[int] = set()


@contextmanager
def serving_a_request() -> Iterator[None]:
    _serving.add(threading.get_ident())
    try:
        yield
    finally:
        _serving.discard(threading.get_ident())


def giving_way(items: Iterable[Item]) -> Iterator[Item]:
    """Pause after the work on each item, if another request is being served. Hold no lock."""
    for item in items:
        started = time.thread_time()
        yield item
        if _serving - {threading.get_ident()}:
            time.sleep((time.thread_time() - started) * PAUSE_PER_SECOND_WORKED)
