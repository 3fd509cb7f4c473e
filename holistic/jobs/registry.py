"""Declaring kinds of job. Each app's `jobs` module is imported at start-up."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel

from holistic.jobs.models import RESULT_READERS, Job
from holistic.jobs.run import Run

Queue = Literal["default", "chat"]
Input = TypeVar("Input", bound=BaseModel)


@dataclass(frozen=True)
class JobKind(Generic[Input]):
    name: str
    queue: Queue
    input_type: type[Input]
    handler: Callable[[Run, Input], Any]


KINDS: dict[str, JobKind[Any]] = {}


def job(
    name: str, *, queue: Queue = "default", result: Callable[[Job], Any] | None = None
) -> Callable[[Callable[[Run, Input], Any]], JobKind[Input]]:
    """Declare `handler(run, input)`. It returns its result as JSON data, or raises a Problem.

    It runs again after a crash, so it writes inside `run.writing()`. A handler that makes a
    member's data returns only a reference to it, from which `result(job)` reads the result.
    """
    if result:
        RESULT_READERS[name] = result

    def declare(handler: Callable[[Run, Input], Any]) -> JobKind[Input]:
        _, parameter = signature(handler, eval_str=True).parameters.values()
        KINDS[name] = JobKind(name, queue, parameter.annotation, handler)
        return KINDS[name]

    return declare
