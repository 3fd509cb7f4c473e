"""Facts that were forgotten earlier leave the tool calls that are stored with chat turns."""

import json
import re
from collections.abc import Iterator
from typing import Any

from django.db import migrations

FORGOTTEN = "(forgotten)"
FACT_TOOLS = {"store_user_info", "recall_user_info", "forget_user_info"}
STRUCTURE = {"role", "id", "call_id", "name", "category", "mode", "pending"}
# Plans quote a fact as "key: value", and may cut a value that is longer than this.
SHORTEST_CUT = 80
# A number inside a date or a time is not a word of its own.
WORD_STARTS = r"(?<![a-z0-9])(?!(?<=\d[-:./])\d)"
WORD_ENDS = r"(?![a-z0-9])(?!(?<=\d)[-:./]\d)"
BROKEN_CONSTRAINT = re.compile("breaks the constraint “(.+?)” \\(")


def fact_values(call: dict[str, Any]) -> Iterator[str]:
    """The values that a fact tool read or wrote."""
    data = call["data"]
    if call["name"] in FACT_TOOLS:
        yield from (fact["value"] for fact in data.get("facts", [data]) if "id" in fact)
        yield from [*data.get("replaced", []), *data.get("values", [])]
        if data.get("forgotten"):
            yield str(call["arguments"].get("value") or "").strip()


def quotes(call: dict[str, Any]) -> Iterator[str]:
    """What a plan tool said in the form "key: value"."""
    yield from (line for line in call["data"].get("shaped_by", []) if ": " in line)
    for text in [call["message"], *call["data"].get("flags", [])]:
        yield from BROKEN_CONSTRAINT.findall(text)


def other_influences(apps: Any, member_id: int) -> set[str]:
    """What shaped the member's plans and was not a fact, though it may look like one."""
    revisions = apps.get_model("routines", "PlanRevision").objects.filter(plan__member=member_id)
    return {
        influence["text"]
        for influences in revisions.values_list("snapshot__influences", flat=True)
        for influence in influences or []
        if influence["kind"] not in ("constraint", "fact")
    }


def comparable(value: str) -> str:
    return value.casefold().rstrip(".")[:SHORTEST_CUT]


def masked(value: Any, pattern: re.Pattern[str]) -> Any:
    if isinstance(value, list):
        return [masked(each, pattern) for each in value]
    if isinstance(value, dict):
        return {
            key: each if key in STRUCTURE else masked(each, pattern) for key, each in value.items()
        }
    return pattern.sub(FORGOTTEN, value) if isinstance(value, str) else value


def pattern_for(gone: set[tuple[str, str]]) -> re.Pattern[str]:
    """Each value, after the words that must come before it.

    A turn's steps hold each tool's answer as JSON text, so that spelling is found too.
    """
    escaped = {
        (json.dumps(before, ensure_ascii=only)[1:-1], json.dumps(value, ensure_ascii=only)[1:-1])
        for before, value in gone
        for only in (True, False)
    }
    longest_first = sorted(gone | escaped, key=lambda each: len(each[1]), reverse=True)
    choices = "|".join(f"(?<={re.escape(a)}){re.escape(b)}" for a, b in longest_first)
    return re.compile(f"{WORD_STARTS}(?:{choices}){WORD_ENDS}", re.IGNORECASE)


def mask_forgotten_facts(apps: Any, schema_editor: Any) -> None:
    turns, facts = (apps.get_model("memory", name).objects for name in ("Turn", "Fact"))
    for member_id in list(turns.values_list("member", flat=True).distinct()):
        known = list(facts.filter(member=member_id).values_list("key", "value"))
        kept = {"", FORGOTTEN, *(comparable(value) for _, value in known)}
        # A key may itself hold a colon, and is then cut in the wrong place.
        kept |= {comparable(f"{key}: {value}".partition(": ")[2]) for key, value in known}
        not_facts = other_influences(apps, member_id)
        changed = []
        for turn in turns.filter(member=member_id).only("result", "progress").iterator():
            calls = [*(turn.result or {}).get("tool_calls", []), *turn.progress.get("uses", [])]
            said = {("", value) for call in calls for value in fact_values(call)}
            for quote in {quote for call in calls for quote in quotes(call)} - not_facts:
                key, colon, value = quote.partition(": ")
                said.add((key + colon, value))
            if gone := {each for each in said if comparable(each[1]) not in kept}:
                changed.append((turn, pattern_for(gone)))
        for turn, pattern in changed:
            turn.progress = masked(turn.progress, pattern)
            if turn.result:
                turn.result["tool_calls"] = masked(turn.result["tool_calls"], pattern)
            turn.save(update_fields=["result", "progress"])


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0002_jobs_point_to_turns"),
        ("routines", "0009_plans_point_to_facts"),
    ]

    operations = [migrations.RunPython(mask_forgotten_facts, migrations.RunPython.noop)]
