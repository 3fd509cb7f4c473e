"""A limit, and how to make a request of any size against it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any, Literal

MB = 1024**2
ADA = "/api/user/ada"

Request = tuple[str, str, dict[str, Any]]
"""A method, a path in which the likes of `{task}` stand for real ids, and httpx's options."""


@dataclass(frozen=True)
class Trial:
    name: str
    """Its row in docs/limits.md."""
    limit: int
    request: Callable[[int], Request]
    under: int = 0
    """The size that must be accepted, where the limit itself can't be hit exactly."""
    over: int = 0
    """The size that must be refused, where ten times the limit won't do."""
    says: str = ""
    """What the refusal must say, where that is not the limit's number."""
    tried: Literal["Yes", "`--all`"] = "Yes"
    fills: bool = False
    """The limit counts stored rows: request n adds the nth, and the one too many is refused."""


def post(path: str, **body: Any) -> Request:
    return "POST", path, {"json": body}


def patch(path: str, **body: Any) -> Request:
    return "PATCH", path, {"json": body}


def upload(path: str, name: str, content: str | bytes | IO[bytes], /, **fields: str) -> Request:
    file = content.encode() if isinstance(content, str) else content
    return "POST", path, {"files": {"file": (name, file)}, "data": fields}


def each(count: int, pattern: str, between: str = "") -> str:
    """`pattern` with each number below `count` in place of `#`."""
    return between.join(pattern.replace("#", str(number)) for number in range(count))
