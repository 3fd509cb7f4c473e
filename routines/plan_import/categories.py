"""The format's task types, priorities and zones, from the words that older plans use for them."""

import re

from routines.common.choices import Priority, TaskType, Zone
from routines.plan_import.labels import words_of

# In order: a "lunch break" is nutrition, and a "workout" is not work.
TASK_TYPES: dict[str, str] = {
    TaskType.EXERCISE: "exercise|movement|workout|fitness|physical|cardio|strength|walk"
    "|run|jog|yoga|stretch|mobility|gym|swim|cycling",
    TaskType.NUTRITION: "nutrition|hydration|hydrate|meal|food|breakfast"
    "|lunch|dinner|snack|water|eat",
    TaskType.SOCIAL: "social|family|friend|connection|community",
    TaskType.WELLNESS: "wellness|mindful|mindfulness|meditation|meditate"
    "|breathing|journal|self care",
    TaskType.RECOVERY: "recovery|rest|sleep|nap|break|relax|relaxation|wind down|bed|bedtime",
    TaskType.FOCUS: "focus|focused|study|learning|cognitive|deep work",
    TaskType.WORK: "work|productivity|meeting|email|admin|planning",
}
PRIORITIES: dict[str, str] = {
    Priority.HIGH: "high|highest|critical|urgent|essential",
    Priority.MEDIUM: "medium|moderate|normal",
    Priority.LOW: "low|lowest|optional",
}
ZONES: dict[str, str] = {
    Zone.MAINTENANCE: "maintenance|moderate|medium",
    Zone.PEAK: "peak|focus|deep work|high",
    Zone.RECOVERY: "recovery|recharge|slump|rest|wind ?down|low|bedtime",
}


def category_of(text: str, categories: dict[str, str]) -> str | None:
    words = words_of(text[:200])
    if words in categories:
        return words
    matching = (
        name
        for name, signs in categories.items()
        if re.search(rf"\b(?:{signs})(?:s|n?ing)?\b", words)
    )
    return next(matching, None)
