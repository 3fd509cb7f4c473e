"""Keeping members' ids and words out of the log, where erasure can't reach them."""

import logging
import traceback
from typing import Any

from django.db import InterfaceError, OperationalError, ProgrammingError

# These speak of the code or the machine. Others may quote a value: a row, a key, a model's reply.
QUOTE_NO_DATA = (
    AttributeError,
    ImportError,
    InterfaceError,
    NameError,
    OSError,
    OperationalError,
    ProgrammingError,
    TypeError,
)
WITHHELD = "(message withheld; HOLISTIC_LOG_LEVEL=DEBUG shows it)"


class DiscreetFormatter(logging.Formatter):
    """Gives a request's route in place of its path, and a traceback without its values."""

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        request: Any = getattr(record, "request", None)
        if match := getattr(request, "resolver_match", None):
            # Django's message ends with the path, escaped in its own way.
            record.message = f"{record.message.partition(': /')[0]}: /{match.route}"
        return super().formatMessage(record)

    def formatException(self, ei: Any) -> str:  # noqa: N802
        if logging.getLogger("holistic").isEnabledFor(logging.DEBUG):
            return super().formatException(ei)
        chain: list[BaseException] = []
        error = ei[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ if error.__suppress_context__ else error.__context__
        return "\n\nThat led to:\n\n".join(map(_described, reversed(chain)))


def _described(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    message = error if isinstance(error, QUOTE_NO_DATA) else WITHHELD
    return f"Traceback (most recent call last):\n{frames}{type(error).__name__}: {message}"
