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
BROKEN_CONSTRAINT = re.compile("breaks the constraint “(.+?)” \\(")


def quoted_values(call: dict[str, Any], not_facts: set[str]) -> Iterator[str]:
    """The values of the facts that a tool call read or wrote."""
    data = call["data"]
    if call["name"] in FACT_TOOLS:
        yield from (fact["value"] for fact in data.get("facts", [data]) if "id" in fact)
        yield from [*data.get("replaced", []), *data.get("values", [])]
        if data.get("forgotten"):
            yield str(call["arguments"].get("value") or "").strip()
    quotes = [line for line in data.get("shaped_by", []) if line not in not_facts]
    for text in [call["message"], *data.get("flags", [])]:
        quotes += BROKEN_CONSTRAINT.findall(text)
    yield from (quote.partition(": ")[2] for quote in quotes)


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


def pattern_for(values: set[str]) -> re.Pattern[str]:
    """A turn's steps hold each tool's answer as JSON text, so that spelling is found too."""
    escaped = {json.dumps(v, ensure_ascii=only)[1:-1] for v in values for only in (True, False)}
    choices = "|".join(map(re.escape, sorted(values | escaped, key=len, reverse=True)))
    return re.compile(rf"(?<![a-z0-9])(?:{choices})(?![a-z0-9])", re.IGNORECASE)


def mask_forgotten_facts(apps: Any, schema_editor: Any) -> None:
    turns, facts = (apps.get_model("memory", name).objects for name in ("Turn", "Fact"))
    for member_id in list(turns.values_list("member", flat=True).distinct()):
        values = facts.filter(member=member_id).values_list("value", flat=True)
        kept = {"", FORGOTTEN, *map(comparable, values)}
        not_facts = other_influences(apps, member_id)
        changed = []
        for turn in turns.filter(member=member_id).only("result", "progress").iterator():
            calls = [*(turn.result or {}).get("tool_calls", []), *turn.progress.get("uses", [])]
            quoted = {value for call in calls for value in quoted_values(call, not_facts)}
            if gone := {value for value in quoted if comparable(value) not in kept}:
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
