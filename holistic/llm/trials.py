"""The real requests that `holistic doctor` makes. Each app declares its own in `trials.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from django.utils.module_loading import autodiscover_modules
from pydantic import BaseModel

from holistic.llm import gateway
from holistic.llm.work import Work

# As long as the longest document that is judged, which is about 6,000 tokens.
LONG_PROMPT_CHARACTERS = 24_000
_FILLER = "I walked to the market, bought some bread and came home by the river. "


class Weakness(Exception):
    """The server took the request, but the model did poorly."""

    def __init__(self, detail: str, fix: str) -> None:
        super().__init__(detail)
        self.fix = fix


@dataclass(frozen=True)
class Trial:
    subject: str
    run: Callable[[], str]
    """Says what went well, or raises `Weakness` or `ModelFailure`. It changes no member's data."""


class Colour(BaseModel):
    name: str


_declared: dict[Work, list[Trial]] = {}


def trial(work: Work, subject: str) -> Callable[[Callable[[], str]], Callable[[], str]]:
    def declare(run: Callable[[], str]) -> Callable[[], str]:
        _declared.setdefault(work, []).append(Trial(subject, run))
        return run

    return declare


def trials_for(works: list[Work]) -> list[Trial]:
    """For the one model that does all of these, with the quickest first and the slowest last."""
    autodiscover_modules("trials")
    purpose = f"{works[0]}.doctor"
    return [
        Trial("structured output", partial(_short_prompt, purpose)),
        *(each for work in works for each in _declared.get(work, [])),
        Trial("long prompt", partial(_long_prompt, purpose)),
    ]


def _short_prompt(purpose: str) -> str:
    gateway.ask(Colour, purpose=purpose, system="Answer briefly.", user="Name one colour.")
    return "gave a valid reply."


def _long_prompt(purpose: str) -> str:
    """A server that cuts a prompt keeps its end, so the answer stands at the start."""
    diary = _FILLER * (LONG_PROMPT_CHARACTERS // len(_FILLER))
    question = f"My front door is turquoise. {diary}\n\nWhat colour is my front door?"
    colour = gateway.ask(Colour, purpose=purpose, system="Answer from the diary.", user=question)
    if "turquoise" not in colour.name.lower():
        raise Weakness(
            "missed a fact at the start of a long prompt, so the server may have cut it.",
            "Give the model a context of 16,384 tokens; see docs/models.md.",
        )
    return f"read a prompt of {LONG_PROMPT_CHARACTERS:,} characters from its start."
