"""All of a member's limits at once, and what they allow."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from zoneinfo import ZoneInfo

from holistic.safety.honesty import gives_a_dose
from routines.common.choices import Effort, TaskType, TermKind
from routines.constraints.contents import Contents, Doable, contents_of, read_contents
from routines.constraints.limits import (
    EVERY_FOOD,
    EVERYTHING,
    EXERCISE,
    FOOD,
    STRAINS,
    ClosedHours,
    Limits,
    combined,
    is_harder,
)
from routines.constraints.names import enforced, unknown_names
from routines.constraints.table import Table
from routines.timing.local_time import Span

LABEL_LENGTH = 200
# In characters. A constraint that does not fit in the prompt is still enforced by code.
PROMPT_BUDGET = 8_000


@dataclass(frozen=True)
class Constraint:
    """`doubt` says why it needs review, in none of the member's words."""

    key: str
    value: str
    id: str = ""
    limits: Limits = field(default_factory=Limits)
    doubt: str = ""

    def __str__(self) -> str:
        return f"{self.key}: {self.value}"[:LABEL_LENGTH]

    @property
    def status(self) -> str:
        return "needs_review" if self.doubt else "understood"

    def describe(self) -> str:
        return f"{'Until staff review it' if self.doubt else 'Limits'}: {self.limits}."


@dataclass(frozen=True)
class Breach:
    """`group` is the limit that is broken, and `term` is what in the task breaks it."""

    constraint: Constraint
    group: str
    term: str

    def __str__(self) -> str:
        """To follow a task's title."""
        return f"breaks the constraint “{self.constraint}” ({self.term})"


@dataclass(frozen=True)
class MemberLimits:
    constraints: tuple[Constraint, ...] = ()
    table: Table = field(default_factory=Table, repr=False)

    @cached_property
    def _stated(self) -> Limits:
        return combined(each.limits for each in self.constraints)

    @cached_property
    def limits(self) -> Limits:
        return enforced(self._stated, self.table)

    @cached_property
    def _families(self) -> frozenset[str]:
        return frozenset().union(*map(self.table.counts_as, self.limits.avoid_foods))

    @property
    def max_effort(self) -> Effort | None:
        return self.limits.max_effort

    @property
    def names_no_food(self) -> bool:
        return EVERY_FOOD in self.limits.avoid_foods

    @property
    def food_from_catalogue(self) -> bool:
        return bool(self.limits.avoid_foods) or self._has_hours_for(TermKind.FOOD)

    @property
    def exercise_from_catalogue(self) -> bool:
        return self.limits.limits_body or self._has_hours_for(TermKind.MOVEMENT)

    def _has_hours_for(self, kind: TermKind) -> bool:
        """Hours for one food or movement can be kept only if each task's contents are known."""
        names = {hours.applies_to for hours in self.limits.hours}
        terms = map(self.table.get, names - {FOOD, EXERCISE, EVERYTHING, *TaskType})
        return any((term.kind if term else TermKind.MOVEMENT) == kind for term in terms)

    def allows(self, activity: Doable) -> bool:
        """Whether an activity of the catalogue may be suggested."""
        if not self.limits:
            return True
        if None in (getattr(activity, "ingredients", None), getattr(activity, "strains", None)):
            return False
        contents = contents_of(activity, self.table)
        if self.limits.avoid_strains and contents.has_unknown_strain:
            return False
        # Plain "fruit" may be the kiwi that they avoid.
        if not self._families.isdisjoint(contents.ingredients):
            return False
        if self.food_from_catalogue and contents.is_food:
            is_known = contents.lists_ingredients and not contents.has_unknown_ingredient
            if self.names_no_food or not is_known:
                return False
        if self.names_no_food and contents.mentions_food:
            return False
        return next(self._broken(self.limits, contents), None) is None

    def allows_text(self, title: str, description: str, task_type: str) -> bool:
        """Whether a model's own words may be suggested. Each must be known to do no harm."""
        if gives_a_dose(f"{title}.\n{description}"):
            return False
        food, body = self.food_from_catalogue, self.exercise_from_catalogue
        if not food and not body:
            return True
        contents = read_contents(self.table, f"{title}\n{description}", task_type)
        if food and (task_type == TaskType.NUTRITION or contents.mentions_food):
            return False
        if body and (task_type == TaskType.EXERCISE or contents.mentions_movement):
            return False
        return not contents.unknown_words and not any(self._broken(self.limits, contents))

    def closed_hours(self, thing: Doable) -> tuple[ClosedHours, ...]:
        """When it may not be suggested. Words that the table lacks may be food or exercise."""
        if not self.limits.hours or getattr(thing, "is_medication", False):
            return ()
        contents = contents_of(thing, self.table)
        is_listed = bool(getattr(thing, "slug", "") or getattr(thing, "activity", ""))
        may_be = set()
        if not is_listed and not contents.is_food and not contents.is_exercise:
            may_be = {FOOD, EXERCISE} if contents.unknown_words else set()
        if not is_listed and contents.mentions_food:
            may_be.add(FOOD)
        closed = (h for h in self.limits.hours if h.applies_to in may_be or _covers(h, contents))
        return tuple(sorted(closed))

    def known_closed_hours(self, thing: Doable) -> list[ClosedHours]:
        """Those that a person's own task would be flagged in."""
        hours = sorted(self.limits.hours)
        return [each for each in hours if _covers(each, contents_of(thing, self.table))]

    def closed_spans(self, thing: Doable, within: Span, tz: ZoneInfo) -> list[Span]:
        return sorted(span for each in self.closed_hours(thing) for span in each.spans(within, tz))

    def breaches(self, task: Doable, tz: ZoneInfo | None = None) -> list[Breach]:
        """What a task is known to break, one for each constraint. A medication breaks nothing."""
        if not self.limits or getattr(task, "is_medication", False):
            return []
        contents = contents_of(task, self.table)
        span: Span | None = getattr(task, "span", None)
        found = []
        for constraint in self.constraints:
            limits = enforced(constraint.limits, self.table)
            broken = list(self._broken(limits, contents))
            broken += [
                (hours.applies_to, str(hours))
                for hours in sorted(limits.hours)
                if span and tz and _covers(hours, contents) and any(hours.spans(span, tz))
            ]
            found += [Breach(constraint, *each) for each in broken[:1]]
        return found

    def _broken(self, limits: Limits, contents: Contents) -> Iterator[tuple[str, str]]:
        for names, held in (
            (limits.avoid_foods - {EVERY_FOOD}, contents.foods),
            (limits.avoid_strains, contents.strains),
        ):
            for name in sorted(names):
                if name in held:
                    yield name, held[name]
                elif name not in STRAINS and not self.table.get(name) and contents.says(name):
                    yield name, name
        effort = contents.effort if contents.effort != Effort.NONE else None
        if contents.is_exercise and is_harder(effort or Effort.LIGHT, limits.max_effort):
            yield "effort", f"{effort} exercise" if effort else "exercise"

    @property
    def prompt_text(self) -> str:
        lines, room = [], PROMPT_BUDGET
        for each in self.constraints:
            if len(line := f"- {each.key}: {each.value}") <= room:
                room -= len(line)
                lines.append(line)
        return "\n".join([*lines, f"In all: {self._stated}."[:PROMPT_BUDGET]]) if lines else ""

    @property
    def warnings(self) -> list[str]:
        """They hold none of a fact's words, since a plan keeps them after it is forgotten."""
        found = []
        if any(each.doubt for each in self.constraints):
            found.append("A constraint needs review by staff. Until then, this plan is cautious.")
        if unknown_names(self._stated, self.table):
            found.append("A limit names something that the table of terms lacks. Staff can add it.")
        return found


def _covers(hours: ClosedHours, contents: Contents) -> bool:
    name = hours.applies_to
    if name == FOOD:
        return contents.is_food or contents.names_a_food
    if name == EXERCISE:
        return contents.is_exercise
    if name in (EVERYTHING, *TaskType):
        return name in (EVERYTHING, contents.task_type)
    return name in contents.foods or name in contents.strains


NO_LIMITS = MemberLimits()
