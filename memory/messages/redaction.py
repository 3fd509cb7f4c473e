"""Taking a forgotten fact or a deleted message out of the tool calls that other turns stored."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from functools import partial, reduce
from itertools import takewhile
from operator import or_
from typing import Any

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from holistic.accounts.models import Member
from holistic.llm.tools import ToolUse
from memory.messages.passages import passage
from memory.models import Message, Turn

FORGOTTEN = "(forgotten)"
DELETED = "(deleted)"
FACT_TOOLS = {"store_user_info", "recall_user_info", "forget_user_info"}
# Code reads the values of these keys, so they are never masked.
_STRUCTURE = {"role", "id", "call_id", "name", "category", "mode", "pending"}
_NEEDLE_CHARS = 40
_MOST_NEEDLES = 100
_SHORTEST_CUT = 80
# A number inside a date or a time is not a word of its own.
_WORD_STARTS = r"(?<![a-z0-9])(?!(?<=\d[-:./])\d)"
_WORD_ENDS = r"(?![a-z0-9])(?!(?<=\d)[-:./]\d)"

Mask = Callable[[str], str]


def redact_facts(member: Member, values: Collection[str]) -> None:
    """Any tool may have repeated a fact, as a plan's warning or a refusal does."""
    if values:
        mask = _mask(values, FORGOTTEN)
        _rewrite(member, values, mask, partial(_masked, mask=mask))


def redact_message(message: Message) -> None:
    line = passage(message, message.member).partition("] ")[2]
    mask = _mask([line], DELETED)

    def without_it(call: dict[str, Any]) -> Any:
        is_recall = call["name"] == "recall_memory"
        return call | {"data": _masked(call["data"], mask)} if is_recall else call

    _rewrite(message.member, [line], mask, without_it)


def fact_values(member: Member) -> set[str]:
    """The values of all the member's facts, with their history."""
    return set(member.facts.values_list("value", flat=True))


def redact_forgotten_since(member: Member, known: set[str], calls: Iterable[ToolUse]) -> None:
    """Call it when a turn has saved its `calls`, with the `fact_values` from when it began.

    A running turn holds its calls in memory, where forgetting a fact can't reach them.
    """
    seen = set(known)
    for call in calls:
        if call.name in FACT_TOOLS:
            facts = call.data.get("facts", [call.data])
            seen.update(fact["value"] for fact in facts if "id" in fact)
        if call.name == "forget_user_info" and call.data.get("forgotten"):
            seen.add(str(call.arguments.get("value") or "").strip())
    redact_facts(member, seen - fact_values(member) - {"", FORGOTTEN})


def _rewrite(
    member: Member, texts: Collection[str], mask: Mask, change: Callable[[dict[str, Any]], Any]
) -> None:
    """The database finds the turns, so the cost does not follow the length of the history."""
    needles = {spelling[:_NEEDLE_CHARS] for spelling in _spellings(texts)}
    turns = Turn.objects.filter(member=member).only("result", "progress")
    if len(needles) <= _MOST_NEEDLES:
        named = reduce(or_, (Q(calls__icontains=needle) for needle in needles))
        turns = turns.alias(calls=Cast("result__tool_calls", TextField()))
        turns = turns.filter(named | Q(result__isnull=True))
    changed = []
    for turn in turns:
        before = turn.result, turn.progress
        if turn.result:
            calls = turn.result.get("tool_calls", [])
            turn.result = turn.result | {"tool_calls": list(map(change, calls))}
        turn.progress = _masked(turn.progress, mask)
        if (turn.result, turn.progress) != before:
            changed.append(turn)
    Turn.objects.bulk_update([turn for turn in changed if turn.result], ["result"], batch_size=100)
    Turn.objects.bulk_update([turn for turn in changed if turn.progress], ["progress"])


def _spellings(texts: Iterable[str]) -> set[str]:
    """As written, and as each database and a tool's answer write it inside JSON."""
    return {
        spelling
        for text in texts
        for spelling in (
            text,
            *(json.dumps(text, ensure_ascii=each)[1:-1] for each in (True, False)),
        )
    }


def _mask(texts: Iterable[str], stand_in: str) -> Mask:
    """A long text is also found where it was cut short, as plans do when they quote a fact."""
    spellings = sorted(_spellings(texts), key=len, reverse=True)
    choices = "|".join(
        re.escape(each[:_SHORTEST_CUT]) + (_WORD_ENDS if len(each) <= _SHORTEST_CUT else "")
        for each in spellings
    )
    starts = re.compile(f"{_WORD_STARTS}(?:{choices})", re.IGNORECASE)

    def mask(text: str) -> str:
        kept, position = [], 0
        while found := starts.search(text, position):
            kept.append(text[position : found.start()])
            # Several spellings can share their start, so the one that goes on furthest is taken.
            lengths = [_shared(each, text[found.start() :]) for each in spellings]
            furthest = max((length for length in lengths if length >= _SHORTEST_CUT), default=0)
            position = max(found.end(), found.start() + furthest)
        return stand_in.join([*kept, text[position:]])

    return mask


def _shared(one: str, other: str) -> int:
    """How many characters two texts share at their start, whatever their case."""
    pairs = zip(one, other, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0].lower() == pair[1].lower(), pairs))


def _masked(value: Any, mask: Mask) -> Any:
    """`value`, with the mask applied to each string in it."""
    if isinstance(value, list):
        return [_masked(each, mask) for each in value]
    if isinstance(value, dict):
        return {
            key: each if key in _STRUCTURE else _masked(each, mask) for key, each in value.items()
        }
    return mask(value) if isinstance(value, str) else value
