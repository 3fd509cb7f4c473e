"""The plan tables. Only `routines.plans.saving` changes a plan."""

from uuid import uuid4

from django.db import models
from django.db.models import F, Q
from django.utils import timezone as clock

from holistic.accounts.actors import OwnedQuerySet, Row
from holistic.accounts.models import Member
from routines.common.choices import (
    CheckInStatus,
    Effort,
    Origin,
    Priority,
    Readiness,
    Source,
    Zone,
    choices,
)
from routines.common.weekdays import day_in_words


class PlanPartQuerySet(OwnedQuerySet[Row]):
    member_path = "plan__member"


class Plan(models.Model):
    """One member's day. Regenerating changes this row, and its revisions keep what was there."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="plans")
    date = models.DateField(db_index=True, help_text="The local date on which they wake.")
    timezone = models.CharField("time zone", max_length=64)
    archetype = models.CharField(max_length=80)
    source = models.CharField(max_length=20, choices=choices(Source))
    readiness_mode = models.CharField("readiness", max_length=20, choices=choices(Readiness))
    readiness_source = models.CharField(max_length=20)
    readiness_reason = models.TextField(blank=True)
    timing_source = models.CharField("block times from", max_length=20)
    energy_source = models.CharField("energy curve from", max_length=20, blank=True)
    energy_curve = models.JSONField(default=list)
    energy_timeline = models.JSONField(default=list)
    preferences = models.JSONField(default=dict)
    behavior_analysis = models.JSONField(default=dict)
    influences = models.JSONField(default=list)
    warnings = models.JSONField(default=list)
    waking = models.JSONField(null=True, help_text="From waking to bed.")
    sleep = models.JSONField(default=list, help_text="Before and after the day, and any nap.")
    events = models.JSONField(default=list, help_text="Those that the day was fitted around.")
    commutes = models.JSONField(default=list)
    removed = models.JSONField(default=list, help_text="Tasks that must not be planned again.")
    overrides = models.JSONField(default=dict, help_text="What the request set for this day only.")
    asked_preferences = models.JSONField(null=True, help_text="The keys that the request gave.")
    fit_warnings = models.JSONField(
        default=list, help_text="What the last fitting could not solve."
    )
    raw_reply = models.TextField(blank=True)
    parent_routine_id = models.UUIDField(null=True, blank=True, db_index=True)
    revision = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=clock.now)
    updated_at = models.DateTimeField(auto_now=True)

    objects = OwnedQuerySet.as_manager()

    class Meta:
        db_table = "holistic_analysis_results"
        constraints = [
            models.UniqueConstraint(fields=["member", "date"], name="one_plan_per_member_and_day")
        ]

    def __str__(self) -> str:
        return f"{self.member}, {day_in_words(self.date)} {self.date.year}"


class TimeBlock(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    plan = models.ForeignKey(
        Plan, models.CASCADE, db_column="analysis_result_id", related_name="blocks"
    )
    name = models.TextField()
    zone_type = models.CharField("zone", max_length=20, choices=choices(Zone), blank=True)
    starts_at = models.DateTimeField(null=True, blank=True)
    ends_at = models.DateTimeField(null=True, blank=True)
    block_title = models.TextField()
    time_range = models.TextField(blank=True)
    purpose = models.TextField(blank=True)
    why_it_matters = models.TextField(blank=True)
    connection_to_insights = models.TextField(blank=True)
    health_data_integration = models.TextField(blank=True)
    block_order = models.IntegerField()
    archetype = models.TextField()
    has_pinned_text = models.BooleanField(default=False)
    has_pinned_times = models.BooleanField(default=False)
    parent_routine_id = models.UUIDField(null=True, blank=True)
    created_at = models.DateTimeField(default=clock.now)

    objects = PlanPartQuerySet.as_manager()

    class Meta:
        db_table = "time_blocks"
        ordering = ["block_order"]
        verbose_name = "block"
        constraints = [
            models.UniqueConstraint(fields=["plan", "block_order"], name="one_block_per_position"),
            models.CheckConstraint(
                condition=Q(ends_at__gte=F("starts_at")), name="block_runs_forward"
            ),
        ]

    def __str__(self) -> str:
        return self.name


class PlanItem(models.Model):
    """A task. `starts_at` and `ends_at` are the truth; the local times and duration follow them."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    plan = models.ForeignKey(
        Plan, models.CASCADE, db_column="analysis_result_id", related_name="tasks"
    )
    block = models.ForeignKey(
        TimeBlock, models.CASCADE, db_column="time_block_id", related_name="tasks"
    )
    task_title = models.TextField("title")
    task_description = models.TextField("description", blank=True)
    task_type = models.TextField("type")
    priority_level = models.TextField("priority", choices=choices(Priority))
    starts_at = models.DateTimeField(null=True, blank=True)
    ends_at = models.DateTimeField(null=True, blank=True)
    scheduled_time = models.TimeField(null=True, blank=True)
    scheduled_end_time = models.TimeField(null=True, blank=True)
    estimated_duration_minutes = models.IntegerField(null=True, blank=True)
    task_order_in_block = models.IntegerField()
    activity = models.CharField(max_length=100, blank=True, help_text="Its catalogue slug, if any.")
    origin = models.CharField(max_length=20, choices=choices(Origin), default=Origin.ADDED.value)
    role = models.CharField(max_length=20, blank=True, help_text="Its place in the day's outline.")
    # Not a foreign key: a task and its revisions outlive the commitment.
    commitment_id = models.UUIDField(null=True, blank=True)
    is_medication = models.BooleanField(default=False)
    effort = models.CharField(max_length=20, choices=choices(Effort), null=True, blank=True)  # noqa: DJ001
    ingredients = models.JSONField(null=True, blank=True, help_text="Null if they are not known.")
    strains = models.JSONField(default=list, blank=True)
    is_pinned = models.BooleanField(default=False, help_text="Regenerating leaves it alone.")
    flags = models.JSONField(default=list, blank=True, help_text="The constraints that it breaks.")
    is_completed = models.BooleanField(default=False)
    check_in_status = models.CharField(max_length=20, choices=choices(CheckInStatus), blank=True)
    check_in_rating = models.PositiveSmallIntegerField(null=True, blank=True)
    check_in_notes = models.TextField(blank=True)
    checked_in_at = models.DateTimeField(null=True, blank=True)
    done_at = models.DateTimeField(null=True, blank=True)
    parent_routine_id = models.UUIDField(null=True, blank=True)
    created_at = models.DateTimeField(default=clock.now)

    objects = PlanPartQuerySet.as_manager()

    class Meta:
        db_table = "plan_items"
        ordering = ["task_order_in_block"]
        verbose_name = "task"
        indexes = [models.Index(fields=["starts_at"], name="tasks_by_start")]
        constraints = [
            models.UniqueConstraint(
                fields=["block", "task_order_in_block"], name="one_task_per_position"
            ),
            models.CheckConstraint(
                condition=Q(ends_at__gte=F("starts_at")), name="task_runs_forward"
            ),
            models.CheckConstraint(
                condition=Q(check_in_rating__range=(1, 5)), name="task_rating_is_1_to_5"
            ),
        ]

    def __str__(self) -> str:
        return self.task_title


class PlanRevision(models.Model):
    """One change to a plan. `routines.plans.snapshots` reads the plan as it stood afterwards."""

    CONTENTS = ("snapshot", "raw_reply", "changes")

    plan = models.ForeignKey(Plan, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    author = models.TextField()
    author_identity = models.TextField(blank=True, help_text="Whose undo can take it back.")
    summary = models.TextField()
    snapshot = models.JSONField(null=True, help_text="The whole plan, unless it has changes.")
    raw_reply = models.TextField(blank=True, help_text="The snapshot's.")
    changes = models.JSONField(null=True, help_text="What differs from the revision before.")
    move_id = models.UUIDField(
        null=True, blank=True, help_text="Shared by the two revisions of a move between days."
    )
    undo_to = models.PositiveIntegerField(
        help_text="The revision before the one that its author would undo next, or 0."
    )
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        ordering = ["-number"]
        verbose_name = "revision"
        constraints = [
            models.UniqueConstraint(fields=["plan", "number"], name="one_revision_per_number"),
            models.CheckConstraint(
                condition=Q(snapshot__isnull=False, changes__isnull=True)
                | Q(snapshot__isnull=True, changes__isnull=False),
                name="revision_is_whole_or_changes",
            ),
        ]

    def __str__(self) -> str:
        return f"Revision {self.number}"


class Quote(models.Model):
    """A fact's words as plans show them. Plans point here, so forgetting it rewrites none."""

    fact = models.ForeignKey("memory.Fact", models.CASCADE, related_name="+")
    plan = models.ForeignKey(
        Plan,
        models.CASCADE,
        null=True,
        related_name="+",
        help_text="Set for a warning, which no other plan shares.",
    )
    text = models.TextField()
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Quote {self.pk}"
