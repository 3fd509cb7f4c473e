"""The screen: phrases, and the embedding models when they are here."""

import logging
from dataclasses import dataclass, replace

from holistic.llm import multilingual
from holistic.safety.concerns import Concern, Finding, gravest
from holistic.safety.screen import phrases
from holistic.safety.screen.passages import passages, sentences

MOST_CHARACTERS = 100_000
MOST_PASSAGES = 400
# Scores by meaning. `python -m benchmarks.crisis_fitting` shows what each would find.
POSSIBLE = 0.95
CLEAR = 1.35

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Screened:
    """A text that has been through the screen."""

    text: str
    finding: Finding | None


def screen(text: str) -> Screened:
    """It takes milliseconds for each sentence, so call it before a transaction."""
    read = text[:MOST_CHARACTERS]
    by_phrase = phrases.find(sentences(read))
    if by_phrase and by_phrase.is_clear:
        return Screened(text, by_phrase)
    scores = _scores([each for each in passages(read) if _says_something(each)])
    if not scores:
        return Screened(text, by_phrase)
    passage = max(scores, key=scores.__getitem__)
    score, concern = scores[passage]
    by_meaning = Finding(concern, score >= CLEAR, passage) if score >= POSSIBLE else None
    finding = gravest([by_phrase, by_meaning])
    return Screened(text, finding and replace(finding, language=_language(by_phrase)))


def warm_up() -> None:
    """Load the screen, or start its download, so that the first member need not wait."""
    screen("Good morning.")


def _language(finding: Finding | None) -> str:
    return finding.language if finding else ""


def _says_something(passage: str) -> bool:
    """One word, an id or a time gives an embedding too little to go on."""
    return not passage.isascii() or (" " in passage and any(map(str.isalpha, passage)))


def _scores(texts: list[str]) -> dict[str, tuple[float, Concern]]:
    encoders = multilingual.encoders() if texts else None
    if encoders is None:
        return {}
    from holistic.safety.screen.meaning import fitted

    try:
        return fitted().scores(encoders, texts[:MOST_PASSAGES])
    except Exception:  # Whatever went wrong, what the phrases found must still be met.
        logger.exception("The crisis screen could not go by meaning")
        return {}
