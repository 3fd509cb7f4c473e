"""How a revision stores a plan: sometimes whole, and usually as the changes since the last."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.db.models import Subquery

from routines.models import PlanRevision
from routines.plans.state import PlanState

# Reading a revision replays at most this many.
WHOLE_EVERY = 100
PLAN = "plan"

Snapshot = dict[str, Any]
# The plan, its blocks and its tasks side by side, by id. Each lists its children's ids.
Parts = dict[str, dict[str, Any]]


def contents_for(plan_id: UUID, number: int, state: PlanState) -> dict[str, Any]:
    """The field values with which the plan's next revision stores `state`."""
    snapshot = state.model_dump(mode="json")
    if (number - 1) % WHOLE_EVERY:
        [(_, last)] = replay(plan_id, number - 1, number - 1)
        parts = _parts(snapshot)
        changes = _changes(_parts(last), parts)
        # A day planned anew is no smaller as changes, and would slow every later reading.
        if last["raw_reply"] == state.raw_reply and len(changes) <= len(parts):
            return {"changes": changes}
    return {"raw_reply": snapshot.pop("raw_reply"), "snapshot": snapshot}


def snapshot_at(revision: PlanRevision) -> Snapshot | None:
    """None if its plan has just been deleted."""
    if revision.snapshot is not None:
        return _whole(revision)
    return next((s for _, s in replay(revision.plan_id, revision.number, revision.number)), None)


def _whole(revision: PlanRevision) -> Snapshot:
    return {**(revision.snapshot or {}), "raw_reply": revision.raw_reply}


def replay(plan_id: UUID, first: int, last: int) -> Iterator[tuple[PlanRevision, Snapshot]]:
    """These revisions, oldest first, each with the whole plan as it then stood. One query."""
    revisions = PlanRevision.objects.filter(plan=plan_id)
    whole = revisions.filter(number__lte=first, snapshot__isnull=False).values("number")[:1]
    parts: Parts = {}
    for row in revisions.filter(number__gte=Subquery(whole), number__lte=last).order_by("number"):
        if row.snapshot is not None:
            parts = _parts(_whole(row))
        for key, fields in (row.changes or {}).items():
            if fields is None:
                del parts[key]
            else:
                parts[key] = parts.get(key, {}) | fields
        if row.number >= first:
            yield row, _snapshot(parts)


def _changes(old: Parts, new: Parts) -> dict[str, dict[str, Any] | None]:
    changes: dict[str, dict[str, Any] | None] = {key: None for key in old if key not in new}
    for key, part in new.items():
        was = old.get(key, {})
        if fields := {name: v for name, v in part.items() if name not in was or was[name] != v}:
            changes[key] = fields
    return changes


def _parts(snapshot: Snapshot) -> Parts:
    parts = {PLAN: snapshot | {"blocks": [block["id"] for block in snapshot["blocks"]]}}
    for block in snapshot["blocks"]:
        parts[block["id"]] = block | {"tasks": [task["id"] for task in block["tasks"]]}
        parts |= {task["id"]: task for task in block["tasks"]}
    return parts


def _snapshot(parts: Parts) -> Snapshot:
    blocks = [parts[key] for key in parts[PLAN]["blocks"]]
    filled = [block | {"tasks": [parts[key] for key in block["tasks"]]} for block in blocks]
    return parts[PLAN] | {"blocks": filled}
