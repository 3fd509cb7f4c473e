"""Reads one document with one model call, and names the key that its answer is kept under."""

import hashlib
import json
from collections.abc import Callable

from pydantic import BaseModel

from formulas.language import Formula
from formulas.models import Extraction
from formulas.runs.extraction import passages
from formulas.runs.extraction.prompt import QUESTION, system_prompt
from formulas.runs.extraction.reply_format import FaultyReply, ReplyFormat
from holistic.accounts.models import Member
from holistic.llm import gateway
from holistic.llm.work import model_for

# About 6,000 tokens of English, which leaves room for the prompt in an 8,000-token context.
MAX_DOCUMENT_CHARS = 24_000
REPAIRS = 1
PURPOSE = "formulas.extract"


def cache_key(identity: str, text: str) -> str:
    return hashlib.sha256(bytes.fromhex(identity) + text.encode()).hexdigest()


class Reader:
    """It makes no query, so any thread may use it."""

    def __init__(self, formula: Formula, member: Member | None) -> None:
        self.has_model = gateway.configured("judging")
        self._member = member
        self._form = ReplyFormat(formula)
        self._prompt = system_prompt(formula, self._form)
        self.identity = self.identity_for(member.pk if member else None)

    def identity_for(self, member: int | None) -> str:
        """A member's answers are theirs alone, so that erasing them erases those too."""
        identity = [model_for("judging"), member, self._prompt, QUESTION]
        return hashlib.sha256(json.dumps(identity).encode()).hexdigest()

    def key(self, text: str) -> str:
        return cache_key(self.identity, text)

    def read(self, text: str, *, on_call: Callable[[], None]) -> Extraction:
        """An unsaved answer, or ModelFailure."""
        spans = passages.split(text)

        def faults(reply: BaseModel) -> list[str]:
            try:
                self._form.read(reply, passages=len(spans))
            except FaultyReply as fault:
                return [str(fault)]
            return []

        reply = gateway.ask(
            self._form.wire_type,
            purpose=PURPOSE,
            system=self._prompt,
            user=f"Document:\n{passages.numbered(text, spans)}\n\n{QUESTION}",
            check=faults,
            repairs=REPAIRS,
            show_schema=False,
            on_call=on_call,
        )
        answer = self._form.read(reply, passages=len(spans))
        # With no passage singled out, the row rests on the whole document.
        quoted = passages.cited(spans, answer.passages) or [(0, len(text))]
        return Extraction(
            key=self.key(text),
            member=self._member,
            fields=answer.fields,
            spans=[] if answer.fields is None else [list(span) for span in quoted],
        )
