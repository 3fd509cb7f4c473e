"""Running a model's tool calls until it answers, in steps that survive a crash."""

import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError
from pydantic import BaseModel

from holistic.database.batches import Writing
from holistic.database.restarts import restartable
from holistic.errors import Problem
from holistic.llm import gateway, transcript
from holistic.llm.actions import Hint
from holistic.llm.choosing import Chooser, ask_what_is_next, hints_left
from holistic.llm.failures import BadReply, ModelFailure
from holistic.llm.moves import Move, Offer, parsed, read_move
from holistic.llm.tool_declarations import declaration
from holistic.llm.tool_results import result_step
from holistic.llm.tools import ToolContext, ToolResult, ToolUse, Unchanged, call_tool, only_reads
from holistic.llm.transcript import ToolCall, TranscriptItem, User, alternating

# A round under a schema makes one call, and a native one may make many.
MAX_ROUNDS = {"native": 6, "schema": 10}
MAX_CALLS_PER_ROUND = 20
LAST_CALL = "No more tools can be used now. Reply to my last message in plain text."
UNREADABLE = "That call could not be read, so nothing was done. Try again."

logger = logging.getLogger(__name__)

Fields = dict[str, Any]


class Progress(BaseModel):
    """All that has happened since the opening. Store it, and the loop can resume from it."""

    hints: list[Hint] = []
    """They are kept, since they tell of things as they stood before the turn changed any."""
    steps: list[TranscriptItem] = []
    uses: list[ToolUse] = []
    pending: list[ToolCall] = []
    rounds: int = 0
    calls_this_round: int = 0
    surprised: bool = False
    """Whether a call in this round failed or looked something up."""
    kept: Fields = {}
    sent_back: Fields | None = None
    answer: Fields | None = None


@dataclass
class ToolLoop:
    context: ToolContext
    purpose: str
    message: str
    """What is being answered, which a small model must be reminded of."""
    offer: Offer
    review: Callable[[Fields, list[ToolUse]], str | None]
    """Names a fault for which an answer goes back to the model. That happens once in a turn."""
    lasting: Sequence[str]
    """Fields that reach the answer even if the model gave them only on the way to it."""
    progress: Progress
    writing: Writing
    """Opens the transaction in which a tool's change and `save` commit together."""
    save: Callable[[Progress], None]

    def run(self, opening: Sequence[TranscriptItem]) -> Fields:
        """The fields of the answer. Raises `BadReply` if even the last call gives no text."""
        progress = self.progress
        while progress.answer is None:
            if progress.pending:
                self._take_call(progress.pending.pop(0))
                continue
            try:
                self._ask([*opening, *progress.steps])
            except ModelFailure:
                if progress.sent_back is None:
                    raise
                progress.answer = progress.sent_back
            with self.writing():
                self.save(progress)
        return progress.answer | progress.kept

    def _ask(self, so_far: list[TranscriptItem]) -> None:
        progress, most = self.progress, MAX_ROUNDS[settings.HOLISTIC_LLM_TOOLS]
        if progress.rounds >= most:
            return self._ask_for_last_time(so_far)
        try:
            move = self._move(so_far, is_last=False)
        except BadReply as bad:
            if bad.code == "model_refused":
                raise
            move = Move(is_broken=bad.code == "model_invalid_reply")
        self._keep(move.fields)
        progress.rounds += 1
        if move.calls:
            progress.steps += move.steps
            progress.pending = sorted(move.calls, key=self._is_final)
            progress.calls_this_round, progress.surprised = 0, False
        elif move.answer:
            self._offer_answer(move.answer, move.steps)
        elif not move.is_broken:
            progress.rounds = most
        elif move.steps:
            progress.steps += [*move.steps, User(text=UNREADABLE)]
        return None

    def _ask_for_last_time(self, so_far: list[TranscriptItem]) -> None:
        move = self._move(so_far, is_last=True)
        finals = (self._read_call(call) for call in move.calls if self._is_final(call))
        if not (answer := next(filter(None, finals), move.answer)):
            raise BadReply(["It had no text."], code="model_empty_reply")
        self._offer_answer(answer, [transcript.Reply(text=answer[self.offer.text_field])])

    def _move(self, so_far: list[TranscriptItem], *, is_last: bool) -> Move:
        if uses_schema():
            chooser = Chooser(
                self.offer,
                self.purpose,
                self.message,
                self.progress.hints,
                so_far,
                self.progress.uses,
            )
            return chooser.last_move() if is_last else chooser.move()
        tools = [] if is_last else [*map(declaration, self.offer.tools), self.offer.final_tool]
        asked = alternating([*so_far, User(text=LAST_CALL)] if is_last else so_far)
        return read_move(gateway.converse(asked, purpose=self.purpose, tools=tools), self.offer)

    def _offer_answer(self, answer: Fields, steps: list[TranscriptItem]) -> None:
        if fault := self._fault_in(answer):
            # A small model that is shown its reply only copies it.
            shown = [] if uses_schema() else steps
            self.progress.steps += [*shown, User(text=f"[Note] {fault}")]

    def _fault_in(self, answer: Fields) -> str | None:
        """With none, the answer is accepted."""
        progress = self.progress
        self._keep(answer)
        if progress.sent_back is None and (fault := self.review(answer, progress.uses)):
            progress.sent_back = answer
            return fault
        progress.answer = answer
        return None

    def _keep(self, fields: Fields) -> None:
        self.progress.kept |= {name: fields[name] for name in self.lasting if fields.get(name)}

    @restartable
    def _take_call(self, call: ToolCall) -> None:
        progress = self.progress
        reads = not self._is_final(call) and only_reads(call.name, parsed(call.arguments))
        # A slow search must not hold SQLite's one write lock.
        with nullcontext() if reads else self.writing():
            outcome = self._answer(call) if self._is_final(call) else self._use(call)
            progress.surprised |= reads or not outcome.ok
            progress.steps.append(result_step(call, outcome, reads=reads))
            if uses_schema() and not call.id and not progress.pending:
                left = hints_left(progress.hints, progress.uses, self.offer)
                question = ask_what_is_next(self.message, left, self.offer, worked=outcome.ok)
                progress.steps.append(User(text=question))
            with self.writing():
                self.save(progress)

    def _use(self, call: ToolCall) -> ToolResult:
        self.progress.calls_this_round += 1
        if self.progress.calls_this_round > MAX_CALLS_PER_ROUND:
            return ToolResult(ok=False, message=f"Not run: {MAX_CALLS_PER_ROUND} calls at most.")
        use = use_tool(call.name, self.context, parsed(call.arguments))
        self.progress.uses.append(use)
        return ToolResult(ok=use.ok, message=use.message, data=use.data)

    def _answer(self, call: ToolCall) -> ToolResult:
        fault: str | None
        if self.progress.surprised:
            fault = "You wrote it before seeing the results of your other calls. Answer again."
        elif not (answer := self._read_call(call)):
            fault = (
                f"The arguments must be a JSON object with some text in {self.offer.text_field}."
            )
        elif not (fault := self._fault_in(answer)):
            return ToolResult(message="Sent.")
        return ToolResult(ok=False, message=f"Not sent. {fault}")

    def _is_final(self, call: ToolCall) -> bool:
        return call.name == self.offer.final_tool["name"]

    def _read_call(self, call: ToolCall) -> Fields | None:
        return self.offer.answer_in(parsed(call.arguments))


def uses_schema() -> bool:
    return bool(settings.HOLISTIC_LLM_TOOLS == "schema")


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
    changed = result.ok and not isinstance(result, Unchanged) and not only_reads(name, arguments)
    fields = result.model_dump(mode="json")
    return ToolUse(name=name, arguments=arguments, changed=changed, **fields)
