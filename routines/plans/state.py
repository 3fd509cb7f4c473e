"""A plan's whole state as plain values, apart from its table rows.

Every change is made to a state, which `saving.store_plan` then writes. Revisions hold dumped
states, so a new field needs a default, and no field may be renamed. A stored state has pointers in
place of the words of facts: see `fact_quotes`.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any, Self
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, model_validator

from routines.common.choices import CheckInStatus, Origin, Priority, Readiness, Source, TaskType
from routines.timing.local_time import Span

# Python compares and subtracts times in one zone by the wall clock; in UTC that is real time.
Instant = Annotated[AwareDatetime, AfterValidator(lambda at: at.astimezone(UTC))]


class CheckIn(BaseModel):
    """One with no status was unticked, and keeps its rating and notes."""

    status: CheckInStatus | None = None
    rating: int | None = None
    notes: str = ""
    at: Instant
    done_at: Instant | None = None
    """When the task was done, if that is known. `at` is when any of this was last said."""

    def unless_empty(self) -> Self | None:
        return self if self.status or self.rating or self.notes else None


class Timed(BaseModel):
    """Imported blocks and tasks may lack either time."""

    id: UUID = Field(default_factory=uuid4)
    starts_at: Instant | None = None
    ends_at: Instant | None = None

    @property
    def span(self) -> Span | None:
        return Span(self.starts_at, self.ends_at) if self.starts_at and self.ends_at else None


class Flag(BaseModel):
    """A constraint that a task breaks. `group` is null when the constraint's own word matched."""

    fact_id: int
    constraint: str
    group: str | None
    term: str
    message: str


class TaskState(Timed):
    """`role` is its place in the day's outline. A null `effort` or `ingredients` is unknown."""

    title: str
    description: str = ""
    task_type: str = TaskType.WELLNESS.value
    priority: str = Priority.MEDIUM.value
    activity: str = ""
    origin: str = Origin.ADDED.value
    role: str = ""
    commitment_id: UUID | None = None
    is_medication: bool = False
    effort: str | None = None
    ingredients: list[str] | None = None
    strains: list[str] = []
    is_pinned: bool = False
    check_in: CheckIn | None = None
    # Worked out afresh at every write, so revisions don't hold them.
    flags: list[Flag] = Field([], exclude=True)

    @property
    def status(self) -> str:
        """How it went, or nothing while it is still to do."""
        return self.check_in.status.value if self.check_in and self.check_in.status else ""

    def stays(self, now: datetime) -> bool:
        """Whether a regeneration must leave this task alone."""
        begun = self.starts_at is not None and self.starts_at < now
        return self.is_pinned or self.check_in is not None or begun


class BlockState(Timed):
    name: str
    zone_type: str = ""
    purpose: str = ""
    why_it_matters: str = ""
    connection_to_insights: str = ""
    health_data_integration: str = ""
    has_pinned_text: bool = False
    has_pinned_times: bool = False
    tasks: list[TaskState] = []

    def sort_tasks(self) -> None:
        """Put the timed tasks in time order. Untimed ones keep their places."""
        timed = iter(sorted((t for t in self.tasks if t.starts_at), key=_start))
        self.tasks = [next(timed) if task.starts_at else task for task in self.tasks]


def _start(task: TaskState) -> float:
    return task.starts_at.timestamp() if task.starts_at else 0.0


class Influence(BaseModel):
    """One thing that shaped a plan. `ref` is the id of the row behind it, where there is one."""

    kind: str
    text: str
    ref: str = ""
    note: str = ""


class CurvePoint(BaseModel):
    at: Instant
    level: int


class Period(BaseModel):
    starts_at: Instant
    ends_at: Instant

    @property
    def span(self) -> Span:
        return Span(self.starts_at, self.ends_at)


class PlannedSleep(Period):
    is_nap: bool = False


class PlannedEvent(Period):
    """A calendar event as it stood when the day was last fitted around it."""

    id: str = ""
    summary: str
    kind: str
    is_all_day: bool = False
    is_busy: bool = True


class RemovedTask(BaseModel):
    """What is needed to keep a task that a person took out of the day from coming back."""

    id: UUID
    title: str
    activity: str = ""
    origin: str
    role: str = ""
    commitment_id: UUID | None = None
    starts_at: Instant | None = None


class FitWarning(BaseModel):
    """Something that a person should put right. `ref` is the id of the commitment, if any."""

    kind: str
    message: str
    ref: str = ""


class Override(BaseModel):
    """A request's own value for a setting. It holds until the member's setting changes."""

    value: str
    instead_of: str


class PlanState(BaseModel):
    timezone: str
    source: str
    archetype: str | None = None
    readiness_mode: str = Readiness.PRODUCTIVE.value
    readiness_source: str = "default"
    readiness_reason: str = ""
    timing_source: str = "import"
    energy_source: str = ""
    energy_curve: list[CurvePoint] = []
    energy_timeline: list[dict[str, Any]] = []
    preferences: dict[str, Any] = {}
    behavior_analysis: dict[str, Any] = {}
    influences: list[Influence] = []
    warnings: list[str] = []
    raw_reply: str = ""
    parent_routine_id: UUID | None = None
    # From waking to bed. A dose or a kept task may stretch the blocks beyond that.
    waking: Period | None = None
    sleep: list[PlannedSleep] = []
    events: list[PlannedEvent] = []
    commutes: list[Period] = []
    removed: list[RemovedTask] = []
    overrides: dict[str, Override] = {}
    # The keys of `preferences` that the request gave. The others follow the profile.
    asked_preferences: list[str] | None = None
    # Every refit works these out afresh, and leaves `warnings` alone.
    fit_warnings: list[FitWarning] = []
    blocks: list[BlockState] = []

    @model_validator(mode="after")
    def _give_origins(self) -> Self:
        """Revisions from before tasks had an origin get the one that their rows were given."""
        for task in self.tasks():
            if "origin" not in task.model_fields_set:
                task.origin = self._likely_origin(task).value
        return self

    def _likely_origin(self, task: TaskState) -> Origin:
        if self.source == Source.IMPORT:
            return Origin.IMPORT
        if task.is_pinned and not task.activity and task.title not in self.raw_reply:
            return Origin.ADDED
        is_meal = any(meal in task.title.lower() for meal in ("breakfast", "lunch", "dinner"))
        return Origin.MEAL if is_meal and task.task_type == "nutrition" else Origin.SUGGESTION

    @property
    def tz(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def span(self) -> Span | None:
        """From the first time in the plan to the last."""
        parts: list[Timed] = [*self.blocks, *self.tasks()]
        times = [at for part in parts for at in (part.starts_at, part.ends_at) if at]
        return Span(min(times), max(times)) if times else None

    @property
    def all_warnings(self) -> list[str]:
        return [*(each.message for each in self.fit_warnings), *self.warnings]

    def tasks(self) -> Iterator[TaskState]:
        for block in self.blocks:
            yield from block.tasks

    def task(self, task_id: UUID) -> TaskState | None:
        return next((task for task in self.tasks() if task.id == task_id), None)

    def remove_task(self, task: TaskState) -> None:
        """Take a task out for a person, so that no replan or refit brings it back."""
        self.block_of(task.id).tasks.remove(task)
        self.removed = [*(r for r in self.removed if r.id != task.id), RemovedTask(**dict(task))]

    def block_of(self, task_id: UUID) -> BlockState:
        return next(b for b in self.blocks if any(task.id == task_id for task in b.tasks))
