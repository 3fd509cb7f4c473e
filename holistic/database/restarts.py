"""Slow reading that a write finds it needs only after its transaction has opened.

The transaction is undone, the reading is done with no lock held, and the write starts again.
"""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from holistic.errors import Conflict

ATTEMPTS = 10

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_answers: ContextVar[dict[Hashable, Any] | None] = ContextVar("answers", default=None)


@dataclass
class _Restart(BaseException):
    """Not an Exception, so that the write's own error handling can't swallow it."""

    key: Hashable
    read: Callable[[], Any]


def restartable(write: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function that opens a transaction, and changes nothing outside it.

    Where one such function calls another, it is the outer one that starts again.
    """

    @wraps(write)
    def attempt(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if _answers.get() is not None:
            return write(*args, **kwargs)
        answers: dict[Hashable, Any] = {}
        for _ in range(ATTEMPTS):
            token = _answers.set(answers)
            try:
                return write(*args, **kwargs)
            except _Restart as restart:
                needed = restart
            finally:
                _answers.reset(token)
            answers[needed.key] = needed.read()
        raise Conflict("The member's data kept changing, so nothing was saved. Try again.")

    return attempt


def outside_transaction(key: Hashable, read: Callable[[], Result]) -> Result:
    """What `read()` gives. `key` names the question and the version of the data that it reads."""
    answers = _answers.get()
    if answers is None:
        return read()
    if key not in answers:
        raise _Restart(key, read)
    answer: Result = answers[key]
    return answer
