"""Prepares plans for a member's export, with facts in words and every revision whole."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from routines.models import Plan
from routines.plans.fact_quotes import Quotes
from routines.plans.snapshots import replay

Row = dict[str, Any]


def spell_out_plans(rows: list[Row]) -> None:
    _spell_out((row["id"] for row in rows), rows)


def spell_out_blocks(rows: list[Row]) -> None:
    _spell_out((row["plan_id"] for row in rows), rows)


def add_snapshots(rows: list[Row]) -> None:
    by_plan: dict[UUID, dict[int, Row]] = defaultdict(dict)
    for row in rows:
        by_plan[row["plan_id"]][row["number"]] = row
    for plan_id, wanted in by_plan.items():
        for revision, snapshot in replay(plan_id, min(wanted), max(wanted)):
            if revision.number in wanted:
                wanted[revision.number]["snapshot"] = snapshot
    # A plan may have been deleted since its revisions were read.
    rows[:] = [row for row in rows if "snapshot" in row]
    _spell_out(by_plan, [row["snapshot"] for row in rows])


def _spell_out(plan_ids: Iterable[UUID], dumped: list[Row]) -> None:
    members = Plan.objects.filter(pk__in=set(plan_ids)).values_list("member", flat=True)
    quotes = Quotes(members, dumped)
    for each in dumped:
        each |= quotes.spell_out(each)
