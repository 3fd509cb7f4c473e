"""What this app holds about a member."""

from holistic.privacy.declarations import Holding
from routines import models
from routines.exporting import add_snapshots, spell_out_blocks, spell_out_plans
from routines.models.calendars import IN_EFFECT
from routines.models.sleep import in_effect

HOLDINGS = [
    Holding("layouts", models.Layout),
    Holding("layout_blocks", models.LayoutBlock, "layout__member", order=["position"]),
    Holding("profiles", models.Profile, add=["archetype__name", "layout__name"]),
    Holding("plans", models.Plan, order=["date"], batch=20, complete=spell_out_plans),
    Holding(
        "time_blocks",
        models.TimeBlock,
        "plan__member",
        order=["plan__date", "block_order"],
        complete=spell_out_blocks,
    ),
    Holding(
        "plan_items",
        models.PlanItem,
        "plan__member",
        called="tasks, with their check-ins",
        order=["plan__date", "block__block_order", "task_order_in_block"],
    ),
    Holding(
        "plan_revisions",
        models.PlanRevision,
        "plan__member",
        omit=["author_identity", *models.PlanRevision.CONTENTS],
        batch=20,
        complete=add_snapshots,
    ),
    Holding("plan_quotes", models.Quote, "fact__member", called="quotes of facts in plans"),
    Holding("calendars", models.Calendar),
    Holding(
        "calendar_events",
        models.CalendarEvent,
        order=["starts_at"],
        omit=["row_id", "kind", "added_in", "removed_in"],
        exported=IN_EFFECT,
    ),
    Holding("calendar_days", models.CalendarDay, order=["date"], omit=["repeats"]),
    Holding("sleep_imports", models.SleepImport),
    Holding(
        "sleep",
        models.Sleep,
        order=["starts_at"],
        omit=["added_by", "removed_by", "replaces"],
        compute={"id": lambda sleep: sleep.public_id},
        exported=in_effect(),
    ),
    Holding("calendar_feeds", models.CalendarFeed, omit=["digest"]),
    Holding("assessments", models.Assessment, omit=["basis"], add=["seed__name"]),
]
