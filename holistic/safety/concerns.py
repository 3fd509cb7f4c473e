"""What the screen looks for, and what it finds."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

DATA = Path(__file__).parent / "data"


class Concern(StrEnum):
    SELF_HARM = "self_harm"
    MEDICAL_EMERGENCY = "medical_emergency"
    DANGER = "danger"


@dataclass(frozen=True)
class Finding:
    concern: Concern
    is_clear: bool
    quote: str
    """The passage that it rests on."""
    language: str = ""
    """That of the phrase that matched, if one did."""


def gravest(findings: Iterable[Finding | None]) -> Finding | None:
    """The first that is clear, or else the first."""
    return max(filter(None, findings), key=lambda finding: finding.is_clear, default=None)
