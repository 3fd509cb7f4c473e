"""Declaring kinds of job. Each app's `jobs` module is imported at start-up."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel

from holistic.jobs.context import JobContext
from holistic.jobs.models import RESULT_READERS, TITLES, Job
from holistic.jobs.streams import Shown

Queue = Literal["default", "chat"]
Input = TypeVar("Input", bound=BaseModel)


class NoInput(BaseModel):
    """For a job that finds out for itself what there is to do."""


@dataclass(frozen=True)
class JobKind(Generic[Input]):
    name: str
    queue: Queue
    input_type: type[Input]
    handler: Callable[[JobContext, Input], Any]
    shown: Callable[[Any], Shown] | None = None
    """Set for a job that can be streamed. It reads from the result all that a stream shows."""


KINDS: dict[str, JobKind[Any]] = {}
PRELOADS: list[tuple[Queue, Callable[[], object]]] = []
"""Slow set-up that a queue does once, before it forks its workers. It may open no connection."""


def job(
    name: str,
    *,
    called: str = "",
    queue: Queue = "default",
    result: Callable[[Job], Any] | None = None,
    shown: Callable[[Any], Shown] | None = None,
) -> Callable[[Callable[[JobContext, Input], Any]], JobKind[Input]]:
    """Declare `handler(job_context, input)`, which returns JSON data or raises a Problem.

    It runs again after a crash, so it writes inside `job_context.writing()`. A handler that makes
    a member's data returns only a reference to it, from which `result(job)` reads the result.
    Admin shows "routines.import_sleep" as "Import sleep", unless it is `called` something else.
    """
    TITLES[name] = called
    if result:
        RESULT_READERS[name] = result

    def declare(handler: Callable[[JobContext, Input], Any]) -> JobKind[Input]:
        _, parameter = signature(handler, eval_str=True).parameters.values()
        KINDS[name] = JobKind(name, queue, parameter.annotation, handler, shown)
        return KINDS[name]

    return declare
