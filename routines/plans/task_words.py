"""Telling a meal or a medication by its title, for tasks that people add with no more than that."""

import re

from routines.common.choices import Meal, Origin, TaskType
from routines.common.medication_words import looks_like_medication
from routines.plans.state import TaskState

_MEAL = re.compile(r"\b(breakfast|brunch|lunch|dinner|supper|snack|meal|eat)\b", re.IGNORECASE)
MEAL_NAMES: dict[str, re.Pattern[str]] = {
    Meal.BREAKFAST: re.compile(r"\b(breakfast|brunch)\b", re.IGNORECASE),
    Meal.LUNCH: re.compile(r"\b(lunch|brunch|luncheon)\b", re.IGNORECASE),
    Meal.DINNER: re.compile(r"\b(dinner|supper)\b", re.IGNORECASE),
}
_ABOUT_A_MEAL = re.compile(
    r"\b(after|before|post|pre|prep\w*|pack\w*|plan\w*|buy|book|cook|shop\w*|log|track|walk"
    r"|stroll)\b",
    re.IGNORECASE,
)
_LESS_THAN_A_MEAL = re.compile(
    r"\b(water|drink|hydrat\w*|tea|coffee|juice|shake|snack|fruit|groceries|diary)\b", re.IGNORECASE
)
SHORTEST_MEAL = 15
_SUPPLEMENT = re.compile(r"\b(vitamins?|supplements?)\b", re.IGNORECASE)
_ERRAND = re.compile(r"\b(buy|order|collect|pick up|refill|renew|ask|call|review)\b", re.IGNORECASE)


def is_meal(task: TaskState) -> bool:
    return task.task_type == TaskType.NUTRITION or bool(_MEAL.search(task.title))


def meals_named(title: str) -> list[str]:
    if _ABOUT_A_MEAL.search(title):
        return []
    return [meal for meal, name in MEAL_NAMES.items() if name.search(title)]


def is_own_meal(task: TaskState) -> bool:
    """Whether a task of the member's own can stand in for breakfast, lunch or dinner."""
    if task.origin in (Origin.MEAL, Origin.SUGGESTION) or task.is_medication:
        return False
    if not task.span or task.span.minutes < SHORTEST_MEAL or task.task_type == TaskType.EXERCISE:
        return False
    is_less = _is_dose(task.title) or any(
        words.search(task.title) for words in (_ABOUT_A_MEAL, _LESS_THAN_A_MEAL)
    )
    return bool(meals_named(task.title)) or (task.task_type == TaskType.NUTRITION and not is_less)


def names_medication(title: str) -> bool:
    return _is_dose(title) and not _ERRAND.search(title)


def _is_dose(title: str) -> bool:
    return looks_like_medication(title) or bool(_SUPPLEMENT.search(title))
