"""Taking a forgotten fact or a deleted message out of the tool calls that other turns stored."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from functools import partial, reduce
from operator import or_
from typing import Any

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from holistic.accounts.models import Member
from memory.messages.passages import passage
from memory.models import Message, Turn

FORGOTTEN = "(forgotten)"
DELETED = "(deleted)"
FACT_TOOLS = {"store_user_info", "recall_user_info", "forget_user_info"}
# What code reads, as opposed to what someone wrote.
_STRUCTURE = {"role", "id", "call_id", "name", "category", "mode", "pending"}
_NEEDLE_CHARS = 40
_MOST_NEEDLES = 100

Mask = Callable[[str], str]


def redact_facts(member: Member, values: Collection[str]) -> None:
    if values:
        mask = _mask(values, FORGOTTEN)
        _rewrite(member, values, mask, partial(_without_facts, mask=mask))


def redact_message(message: Message) -> None:
    line = passage(message, message.member).partition("] ")[2]
    mask = _mask([line], DELETED)

    def without_it(call: dict[str, Any]) -> Any:
        is_recall = call["name"] == "recall_memory"
        return call | {"data": _masked(call["data"], mask)} if is_recall else call

    _rewrite(message.member, [line], mask, without_it)


def without_forgotten(member: Member, calls: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For a turn that is ending, since it may have read a fact that was then forgotten."""
    read = [
        (fact["id"], fact["value"])
        for call in calls
        if call["name"] in FACT_TOOLS
        for fact in call["data"].get("facts", [call["data"]])
        if "id" in fact
    ]
    kept = set(member.facts.filter(pk__in=[pk for pk, _ in read]).values_list("pk", flat=True))
    gone = {value for pk, value in read if pk not in kept}
    for call in calls:
        if call["name"] == "forget_user_info" and call["data"].get("forgotten"):
            gone.update(filter(None, [str(call["arguments"].get("value") or "").strip()]))
    return [_without_facts(call, _mask(gone, FORGOTTEN)) for call in calls] if gone else calls


def _without_facts(call: dict[str, Any], mask: Mask) -> Any:
    if call["name"] in FACT_TOOLS:
        return _masked(call, mask)
    return _masked(call, mask, under="shaped_by")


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
    choices = "|".join(map(re.escape, sorted(_spellings(texts), key=len, reverse=True)))
    whole_words = re.compile(rf"(?<![a-z0-9])(?:{choices})(?![a-z0-9])", re.IGNORECASE)
    return partial(whole_words.sub, stand_in)


def _masked(value: Any, mask: Mask, under: str | None = None) -> Any:
    """Each string in `value`, or only those inside a key named `under`."""
    if isinstance(value, list):
        return [_masked(each, mask, under) for each in value]
    if isinstance(value, dict):
        return {
            key: each if key in _STRUCTURE else _masked(each, mask, None if key == under else under)
            for key, each in value.items()
        }
    return mask(value) if isinstance(value, str) and under is None else value
