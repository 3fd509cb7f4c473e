"""A model's words for the slots that code made. Words that may not be used are left unused."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from routines.catalog.activities import CatalogActivity
from routines.common.choices import Effort, Origin, Role, TaskType
from routines.common.limits import MAX_TITLE
from routines.constraints.contents import read_contents
from routines.planning.day.choosing import DESK, Chooser, take_content
from routines.planning.day.meals import dishes_for
from routines.planning.day.outline import HABITS
from routines.plans.state import BlockState, TaskState
from routines.plans.task_words import MEAL_NAMES, meals_named
from routines.timing.gaps import common, holds

MOST_CHOICES = 5
# An activity may take a slot that is this much longer than it needs.
SLACK = 10


@dataclass(frozen=True)
class TaskSlot:
    """A new task. With `choices`, the model may only pick one of them."""

    key: str
    task: TaskState
    choices: tuple[CatalogActivity, ...] = ()


@dataclass(frozen=True)
class Words:
    title: str = ""
    description: str = ""
    activity: str = ""


@dataclass(frozen=True)
class Written:
    """`tasks` is by slot, and `blocks` holds a purpose and why it matters, by block name."""

    tasks: Mapping[str, Words] = field(default_factory=dict)
    blocks: Mapping[str, tuple[str, str]] = field(default_factory=dict)


def slots_of(chooser: Chooser) -> list[TaskSlot]:
    """Habits stay the same from day to day, so they are not the model's to write."""
    day, limits = chooser.day, chooser.life.limits
    seen: Counter[str] = Counter()
    slots = []
    for task in sorted(day.new, key=day.where):
        if task.role in HABITS and task.activity:
            continue
        seen[task.role] += 1
        key = task.role if seen[task.role] == 1 else f"{task.role}_{seen[task.role]}"
        is_gentle_day = chooser.most_effort == Effort.LIGHT
        if not (
            (task.task_type == TaskType.NUTRITION and limits.food_from_catalogue)
            or (
                task.task_type == TaskType.EXERCISE
                and (limits.exercise_from_catalogue or is_gentle_day)
            )
        ):
            slots.append(TaskSlot(key, task))
        elif (own := chooser.life.by_slug.get(task.activity)) and (
            others := _others(chooser, task)
        ):
            slots.append(TaskSlot(key, task, (own, *others[: MOST_CHOICES - 1])))
    return slots


def _others(chooser: Chooser, task: TaskState) -> list[CatalogActivity]:
    gap = chooser.day.where(task)
    if task.origin == Origin.MEAL:
        return [each for each in dishes_for(chooser, task.role, gap) if each.slug]
    return [
        each
        for each in chooser.candidates(task.role)
        if each.slug
        and 0 <= gap[1] - gap[0] - each.minutes <= SLACK
        and holds(chooser.hours_for(each), gap)
    ]


def reword(
    chooser: Chooser, slots: list[TaskSlot], blocks: list[BlockState], written: Written
) -> None:
    """No time changes, and no task comes or goes."""
    for slot in slots:
        words, task = written.tasks.get(slot.key, Words()), slot.task
        used = chooser.used_names() - {task.activity, task.title.casefold()}
        if slot.choices:
            for choice in slot.choices:
                if choice.slug == words.activity and choice.slug not in used:
                    take_content(task, choice)
        elif words.title:
            new = _in_these_words(chooser, task, words)
            if new.title.casefold() not in used and _is_usable(chooser, new):
                for name in (
                    "title",
                    "description",
                    "activity",
                    "effort",
                    "ingredients",
                    "strains",
                ):
                    setattr(task, name, getattr(new, name))
    for block in blocks:
        texts = written.blocks.get(block.name)
        if (
            texts
            and not block.has_pinned_text
            and chooser.life.limits.allows_text("", "\n".join(texts), "")
        ):
            block.purpose, block.why_it_matters = texts


def _in_these_words(chooser: Chooser, task: TaskState, words: Words) -> TaskState:
    title = words.title
    if task.role in MEAL_NAMES and not MEAL_NAMES[task.role].search(title):
        title = f"{task.role.capitalize()}: {title}"[:MAX_TITLE]
    # Words can show that exercise is hard, but never that it is not.
    shown = read_contents(chooser.life.table, f"{title}\n{words.description}").effort
    is_hard = shown == Effort.HARD and task.task_type not in DESK
    effort = Effort.HARD.value if is_hard else None
    unknown: dict[str, object] = {
        "activity": "",
        "effort": effort,
        "ingredients": None,
        "strains": [],
    }
    return task.model_copy(update={"title": title, "description": words.description, **unknown})


def _is_usable(chooser: Chooser, task: TaskState) -> bool:
    day = chooser.day
    is_another_meal = task.task_type != TaskType.EXERCISE and set(meals_named(task.title)) - {
        task.role
    }
    return (
        not is_another_meal
        and not (
            task.effort == Effort.HARD
            and (task.role != Role.WORKOUT or not chooser.may_be_hard(task))
        )
        and not day.situation.history.gives_way(task.title.casefold())
        and chooser.may_stay(task)
        and not common([day.where(task)], day.closed(task))
    )
