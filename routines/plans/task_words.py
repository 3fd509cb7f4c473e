"""Telling a meal or a medication by its title, for tasks that people add with no more than that."""

import re

from routines.common.choices import TaskType
from routines.plans.state import TaskState

_MEAL = re.compile(r"\b(breakfast|brunch|lunch|dinner|supper|snack|meal|eat)\b", re.IGNORECASE)
_MEDICATION = re.compile(
    r"\b(medications?|medicines?|meds|pills?|capsules?|doses?|insulin|inhalers?|injections?"
    r"|antibiotics?|antidepressants?|antihistamines?|painkillers?|vitamins?|supplements?"
    r"|(eye|ear) ?drops|tablets|(take|my) .*tablet|\d+ ?(mg|mcg|iu)"
    r"|aspirin|ibuprofen|paracetamol|acetaminophen|warfarin|lithium|sertraline"
    r"|\w{2,}(formin|statin|pril|sartan|olol|thyroxine|cillin|prazole|dipine|xetine|lopram))\b",
    re.IGNORECASE,
)
_ERRAND = re.compile(r"\b(buy|order|collect|pick up|refill|renew|ask|call|review)\b", re.IGNORECASE)


def is_meal(task: TaskState) -> bool:
    return task.task_type == TaskType.NUTRITION or bool(_MEAL.search(task.title))


def names_medication(title: str) -> bool:
    return bool(_MEDICATION.search(title)) and not _ERRAND.search(title)
