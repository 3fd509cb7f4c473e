"""Declaring kinds of job. Each app's `jobs` module is imported at start-up."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel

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
    name: str, *, queue: Queue = "default"
) -> Callable[[Callable[[Run, Input], Any]], JobKind[Input]]:
    """Declare `handler(run, input)`. It returns its result as JSON data, or raises a Problem.

    It runs again after a crash, so it writes inside `run.writing()`.
    """

    def declare(handler: Callable[[Run, Input], Any]) -> JobKind[Input]:
        _, parameter = signature(handler, eval_str=True).parameters.values()
        KINDS[name] = JobKind(name, queue, parameter.annotation, handler)
        return KINDS[name]

    return declare
