"""What this app holds about a member."""

from holistic.privacy.declarations import PersonalData
from routines import models
from routines.constraints.queries import drop_cached_words
from routines.models.calendars import IN_EFFECT
from routines.models.sleep import in_effect
from routines.plans.export import add_snapshots, spell_out_blocks, spell_out_plans

PERSONAL_DATA = [
    PersonalData("layouts", models.Layout),
    PersonalData("layout_blocks", models.LayoutBlock, "layout__member", order=["position"]),
    PersonalData("profiles", models.Profile, add=["archetype__name", "layout__name"]),
    PersonalData("commitments", models.Commitment, order=["created_at"]),
    PersonalData(
        "enrolments",
        models.Enrolment,
        called="enrolments in programmes",
        order=["start"],
        omit=["revision"],
        add=["programme__name"],
    ),
    PersonalData("measurements", models.Measurement, order=["at"]),
    PersonalData("trips", models.Trip, order=["start"]),
    PersonalData("plans", models.Plan, order=["date"], batch=20, complete=spell_out_plans),
    PersonalData(
        "time_blocks",
        models.TimeBlock,
        "plan__member",
        order=["plan__date", "block_order"],
        complete=spell_out_blocks,
    ),
    PersonalData(
        "plan_items",
        models.PlanItem,
        "plan__member",
        called="tasks, with their check-ins",
        order=["plan__date", "block__block_order", "task_order_in_block"],
    ),
    PersonalData(
        "plan_revisions",
        models.PlanRevision,
        "plan__member",
        omit=["author_identity", "move_id", *models.PlanRevision.CONTENTS],
        batch=20,
        complete=add_snapshots,
    ),
    PersonalData("plan_quotes", models.Quote, "fact__member", called="quotes of facts in plans"),
    PersonalData(
        "constraint_limits",
        models.ConstraintReview,
        "fact__member",
        called="limits of constraints",
        after_erasure=drop_cached_words,
    ),
    PersonalData("calendars", models.Calendar, omit=["writer"]),
    PersonalData(
        "subscriptions",
        models.Subscription,
        called="subscribed calendars",
        omit=["sealed_url", "etag", "last_modified", "fingerprint"],
    ),
    PersonalData(
        "calendar_events",
        models.CalendarEvent,
        order=["starts_at"],
        omit=["row_id", "shape", "added_in", "removed_in"],
        exported=IN_EFFECT,
    ),
    PersonalData("calendar_days", models.CalendarDay, order=["date"], omit=["repeats"]),
    PersonalData("sleep_imports", models.SleepImport),
    PersonalData(
        "sleep",
        models.Sleep,
        order=["starts_at"],
        omit=["added_by", "removed_by", "replaces"],
        compute={"id": lambda sleep: sleep.public_id},
        exported=in_effect(),
    ),
    PersonalData("calendar_feeds", models.CalendarFeed, omit=["digest", "made_by"]),
    PersonalData("assessments", models.Assessment, omit=["basis"], add=["seed__name"]),
]
