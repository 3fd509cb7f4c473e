"""Running a model's tool calls until it answers, in steps that survive a crash."""

import json
import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import Any

from django.db import InterfaceError, OperationalError
from pydantic import BaseModel
from pydantic_core import from_json

from holistic.database.batches import Writing
from holistic.database.restarts import restartable
from holistic.errors import Problem
from holistic.llm import gateway, transcript
from holistic.llm.failures import BadReply
from holistic.llm.reply_parsing import without_thinking
from holistic.llm.tool_declarations import declaration
from holistic.llm.tools import ToolContext, ToolResult, all_tools, call_tool, only_reads
from holistic.llm.transcript import Reply, ToolCall, ToolDeclaration, TranscriptItem, User
from holistic.text.find_json import only_json_object
from holistic.text.sanitize import loads_storable

MAX_ROUNDS = 6
MAX_CALLS_PER_ROUND = 20
MAX_ARGUMENT_CHARACTERS = 200_000
MAX_RESULT_CHARACTERS = 12_000
LAST_CALL = "No more tools can be used now. Reply to my last message in plain text."

logger = logging.getLogger(__name__)


class ToolUse(BaseModel):
    name: str
    arguments: Any
    ok: bool
    message: str
    data: dict[str, Any] = {}


class Progress(BaseModel):
    """All that has happened since the opening. Store it, and the loop can resume from it."""

    steps: list[TranscriptItem] = []
    uses: list[ToolUse] = []
    pending: list[ToolCall] = []
    rounds: int = 0
    surprised: bool = False
    """Whether a call in this round failed or looked something up."""
    answer: dict[str, Any] | None = None


@dataclass
class ToolLoop:
    context: ToolContext
    purpose: str
    final_tool: ToolDeclaration
    """The model answers by calling this, or in plain text."""
    text_field: str
    """The final tool's argument that holds the text of the answer."""
    progress: Progress
    writing: Writing
    """Opens the transaction in which a tool's change and `save` commit together."""
    save: Callable[[Progress], None]

    def run(self, opening: Sequence[TranscriptItem]) -> dict[str, Any]:
        """The final tool's arguments. Raises `BadReply` if even the last call gives no text."""
        progress = self.progress
        while progress.answer is None:
            if progress.pending:
                self._take_call(progress.pending.pop(0))
            else:
                self._ask([*opening, *progress.steps])
                with self.writing():
                    self.save(progress)
        return progress.answer

    def _ask(self, so_far: list[TranscriptItem]) -> None:
        progress = self.progress
        if progress.rounds >= MAX_ROUNDS:
            reply = gateway.converse([*so_far, User(text=LAST_CALL)], purpose=self.purpose)
            answers = [self._read_call(call) for call in reply.tool_calls if self._is_final(call)]
            progress.answer = next(filter(None, answers), None) or self._read_text(reply)
            if progress.answer is None:
                raise BadReply(["It had no text."], code="model_empty_reply")
            return
        tools = [*map(declaration, all_tools()), self.final_tool]
        try:
            reply = gateway.converse(so_far, purpose=self.purpose, tools=tools)
        except BadReply as bad:
            if bad.code == "model_refused":
                raise
            if bad.code == "model_invalid_reply":
                # The model meant to act, so it keeps its tools, at the cost of a round.
                progress.rounds += 1
                return
            reply = Reply()
        if reply.tool_calls:
            progress.steps.append(reply)
            progress.pending = sorted(reply.tool_calls, key=self._is_final)
            progress.rounds, progress.surprised = progress.rounds + 1, False
        else:
            # If this is no answer either, the last call comes next.
            progress.answer, progress.rounds = self._read_text(reply), MAX_ROUNDS

    @restartable
    def _take_call(self, call: ToolCall) -> None:
        progress = self.progress
        reads = not self._is_final(call) and only_reads(call.name, _parsed(call.arguments))
        # A slow search must not hold SQLite's one write lock.
        with nullcontext() if reads else self.writing():
            outcome = self._answer(call) if self._is_final(call) else self._use(call)
            progress.surprised |= reads or not outcome.ok
            text = outcome.model_dump_json()[:MAX_RESULT_CHARACTERS]
            progress.steps.append(transcript.ToolResult(call_id=call.id, text=text))
            with self.writing():
                self.save(progress)

    def _use(self, call: ToolCall) -> ToolResult:
        latest = self.progress.steps[-MAX_CALLS_PER_ROUND:]
        if not any(isinstance(step, Reply) for step in latest):
            return ToolResult(ok=False, message=f"Not run: {MAX_CALLS_PER_ROUND} calls at most.")
        use = use_tool(call.name, self.context, _parsed(call.arguments))
        self.progress.uses.append(use)
        return ToolResult(ok=use.ok, message=use.message, data=use.data)

    def _answer(self, call: ToolCall) -> ToolResult:
        if self.progress.surprised:
            fault = "You wrote it before seeing the results of your other calls. Answer again."
        elif answer := self._read_call(call):
            self.progress.answer = answer
            return ToolResult(message="Sent.")
        else:
            fault = f"The arguments must be a JSON object with some text in {self.text_field}."
        return ToolResult(ok=False, message=f"Not sent. {fault}")

    def _is_final(self, call: ToolCall) -> bool:
        return call.name == self.final_tool["name"]

    def _read_call(self, call: ToolCall) -> dict[str, Any] | None:
        return self._with_text(_parsed(call.arguments))

    def _read_text(self, reply: Reply) -> dict[str, Any] | None:
        """Some models write the final tool's arguments out, bare or in a fence."""
        text = without_thinking(reply.text).strip()
        written = _parsed(only_json_object(text))
        is_fields = isinstance(written, dict) and self.text_field in written
        return self._with_text(written if is_fields else {self.text_field: text})

    def _with_text(self, fields: Any) -> dict[str, Any] | None:
        text = fields.get(self.text_field) if isinstance(fields, dict) else None
        return fields if isinstance(text, str) and text.strip() else None


def use_tool(name: str, context: ToolContext, arguments: Any) -> ToolUse:
    """Call a tool for a model, which is told of any failure and carries on."""
    try:
        result = call_tool(name, context, arguments)
    except Problem as problem:
        result = ToolResult(ok=False, message=problem.detail)
    except (OperationalError, InterfaceError):
        raise  # The database is away, and the job will be retried.
    except Exception:
        logger.exception("The tool %s crashed", name)
        result = ToolResult(ok=False, message="The tool failed unexpectedly, and changed nothing.")
    return ToolUse(name=name, arguments=arguments, **result.model_dump(mode="json"))


def _parsed(text: str) -> Any:
    """The JSON in `text` or, if it is not JSON that can be stored, the start of the text."""
    with suppress(ValueError, RecursionError):
        if len(text) <= MAX_ARGUMENT_CHARACTERS:
            # pydantic's parser bounds the nesting, which its serializer needs.
            return from_json(json.dumps(loads_storable(text), allow_nan=False))
    return text[:1000]
