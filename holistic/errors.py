"""Refusals that the API, admin, jobs, tools and commands all know how to show."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from holistic.fault_messages import MOST_NAME_CHARS, plain_message

WHOLE_INPUT = "non_field_errors"
MOST_FAULTS = 20


class Problem(Exception):
    """An expected failure, with a stable `code` and a `detail` fit to show to the caller."""

    status = 400
    code = "bad_request"
    wait: int | None = None
    """The seconds after which the same request may succeed."""

    def __init__(
        self, detail: str, *, code: str | None = None, status: int | None = None, **extra: Any
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.code
        self.status = status or self.status
        self.extra = extra

    def as_dict(self) -> dict[str, Any]:
        """The RFC 9457 form."""
        return {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "code": self.code,
            "detail": self.detail,
            **self.extra,
        }


class Invalid(Problem):
    """Bad input, by field: `Invalid({"timezone": "Unknown time zone."})`."""

    code = "invalid"

    def __init__(
        self, errors: Mapping[str, str | Sequence[str]], *, code: str | None = None, **extra: Any
    ) -> None:
        self.errors = {
            field: [messages] if isinstance(messages, str) else list(messages)
            for field, messages in errors.items()
        }
        detail = " ".join(
            message if field == WHOLE_INPUT else f"{field}: {message}"
            for field, messages in self.errors.items()
            for message in messages
        )
        super().__init__(detail, code=code, errors=self.errors, **extra)

    @classmethod
    def from_pydantic(
        cls,
        error: ValidationError,
        *,
        most: int = MOST_FAULTS,
        within: type[BaseModel] | None = None,
    ) -> Self:
        errors: dict[str, list[str]] = {}
        for fault in error.errors(include_input=False, include_url=False)[:most]:
            path = ".".join(str(step)[:MOST_NAME_CHARS] for step in fault["loc"]) or WHOLE_INPUT
            errors.setdefault(path, []).append(plain_message(fault, within))
        return cls(errors)


@contextmanager
def as_invalid(within: type[BaseModel] | None = None) -> Iterator[None]:
    """Raise pydantic's refusal as `Invalid`. Given the type, it can suggest a field's name."""
    try:
        yield
    except ValidationError as error:
        raise Invalid.from_pydantic(error, within=within) from None


class Forbidden(Problem):
    status = 403
    code = "permission_denied"


class NotFound(Problem):
    status = 404
    code = "not_found"


class Conflict(Problem):
    status = 409
    code = "conflict"


class StaleRevision(Problem):
    status = 412
    code = "stale_revision"


class TooLarge(Problem):
    status = 413
    code = "too_large"


class NotConfigured(Problem):
    status = 503
    code = "not_configured"
