"""The screen."""

from dataclasses import dataclass

from holistic.safety.concerns import Finding
from holistic.safety.screen import phrases
from holistic.safety.screen.passages import sentences

MOST_CHARACTERS = 100_000


@dataclass(frozen=True)
class Screened:
    """A text that has been through the screen."""

    text: str
    finding: Finding | None


def screen(text: str) -> Screened:
    """It takes milliseconds for each sentence, so call it before a transaction."""
    return Screened(text, phrases.find(sentences(text[:MOST_CHARACTERS])))
