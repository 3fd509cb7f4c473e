"""Releasing a reply a checked sentence at a time. What was released is never taken back."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from itertools import pairwise
from typing import Any

from holistic.errors import Problem
from holistic.jobs.context import JobContext
from holistic.jobs.registry import PRELOADS
from holistic.jobs.streams import Shown
from holistic.llm.gateway import require_model
from holistic.llm.partial_replies import beginnings_of, finished_sentences
from holistic.llm.tool_loop import ToolLoop
from holistic.llm.transcript import Reply, Request, listener
from holistic.safety.honesty import gives_a_dose, is_about_medicine
from holistic.text.sentences import sentence_ends
from memory.chat.response_fields import TurnResult
from memory.chat.safe_replies import keep_honest, referral_of
from memory.chat.wordings import languages
from memory.models import Message
from memory.models.messages import MAX_TEXT

RESTARTED = Problem(
    "The reply changed after its start was streamed, so it holds that start and then the rest.",
    code="reply_restarted",
)

# Compiling the checks' phrases would hold up each new worker's first sentence.
PRELOADS.extend([("chat", languages), ("chat", partial(gives_a_dose, "Hello."))])


def shown_of(result: Mapping[str, Any]) -> Shown:
    return Shown(text=result["text_response"], tools=_tools(result["tool_calls"]))


def _tools(calls: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [{n: call.get(n) for n in ("name", "ok", "changed", "message")} for call in calls]


def released(job_context: JobContext) -> str:
    """It includes what an attempt that crashed had released."""
    return str((job_context.job.stream or {}).get("text", ""))


@contextmanager
def releasing(job_context: JobContext, loop: ToolLoop, message: Message) -> Iterator[None]:
    """While the loop runs, its tools and its checked sentences reach a caller who streams."""
    job, checked = job_context.job, ""
    # The model may find a concern clear, and the helplines then replace all that it wrote.
    # "Yes, go ahead." passes every check, and only the dose that follows shows its harm.
    is_whole = job.stream is None or referral_of(message) or is_about_medicine(message.text)
    earlier = cache(lambda: beginnings_of(require_model("chat")))

    def hear(request: Request, reply: Reply) -> None:
        nonlocal checked
        job_context.check()
        text, uses = released(job_context), loop.progress.uses
        start = "" if is_whole else finished_sentences(request, reply, loop.offer, earlier)
        if start != checked:
            checked = start
            if start and len(start) <= MAX_TEXT and _passes(start, loop, message):
                text = _joined(text, start)
        shown = {"text": text, "tools": _tools(map(vars, uses))}
        if shown != job.stream:
            job_context.update(stream=shown)
            job.stream = shown

    token = listener.set(None if job.stream is None else hear)
    try:
        yield
    finally:
        listener.reset(token)


def _passes(start: str, loop: ToolLoop, message: Message) -> bool:
    """The start is checked as if it were the whole reply, so nothing follows a faulty sentence."""
    result = TurnResult(text_response=start, tool_calls=loop.progress.uses)
    keep_honest(result, message)
    fields = {loop.offer.text_field: start}
    return result.text_response == start and not loop.review(fields, loop.progress.uses)


def keep_released(result: TurnResult, job_context: JobContext) -> None:
    """Make the stored reply begin with what the member has already read."""
    text = _joined(released(job_context), result.text_response)
    if text != result.text_response:
        result.text_response = text
        result.warn("text_response", RESTARTED)


def _joined(said: str, reply: str) -> str:
    """`said`, and then `reply` from its first sentence that has not been said."""
    if reply.startswith(said):
        return reply
    known = {said[start:end].strip() for start, end in _spans(said)} | {""}
    for start, end in _spans(reply):
        if reply[start:end].strip() not in known:
            repeated = reply[:start].rstrip()
            return said + (reply[len(repeated) :] if repeated else f"\n\n{reply}")
    return said


def _spans(text: str) -> Iterator[tuple[int, int]]:
    return pairwise([0, *sentence_ends(text), len(text)])
