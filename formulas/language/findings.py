"""What the checker reports, and the errors that the language raises."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from typing import Literal

from holistic.errors import Invalid


@dataclass(frozen=True)
class Finding:
    severity: Literal["error", "warning"]
    code: str
    path: str
    message: str

    def as_dict(self) -> dict[str, str]:
        return asdict(self)


class InvalidSeed(Invalid):
    """A seed with at least one error. `findings` holds its warnings too."""

    code = "invalid_seed"

    def __init__(self, findings: Sequence[Finding]) -> None:
        self.findings = list(findings)
        errors: dict[str, list[str]] = {}
        for finding in findings:
            if finding.severity == "error":
                errors.setdefault(finding.path, []).append(finding.message)
        super().__init__(errors, problems=[finding.as_dict() for finding in findings])


class InvalidRow(Invalid):
    code = "invalid_row"


class EvaluationError(Invalid):
    code = "evaluation_error"


class Fault(Exception):
    """An error from code that does not know where in the seed it is. `located` adds the path."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.path = ""

    def finding(self) -> Finding:
        return Finding("error", self.code, self.path, self.message)


@contextmanager
def located(path: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        fault.path = fault.path or path
        raise


def shown(value: object) -> str:
    """A value as a message quotes it: escaped, and never long."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def choices(wanted: str, known: Iterable[str]) -> str:
    """A sentence that offers the names, or the nearest ones if there are many."""
    names = list(known)
    if len(names) > 12:
        names = get_close_matches(wanted[:80], names, n=8, cutoff=0)
    return f"Choose from: {', '.join(names)}." if names else "None is defined."
