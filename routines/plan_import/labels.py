"""What the labels in a plan mean. JSON keys, table headings and bold labels share one list."""

import re

_LABELS = {
    "title": "title, name, label",
    "task": "task, activity, action, habit, step, item, what, to do, todo, optional",
    "tasks": "tasks, task details, task list, activities, actions, action items, action steps, "
    "items, plan items, steps, habits, to dos, todos, checklist, what to do, events",
    "blocks": "time blocks, timeblocks, blocks, schedule, daily schedule, routine, routine plan, "
    "daily routine, plan, daily plan, timeline, agenda, sections, periods",
    "block": "block, time block, time block id, block id, period, part of day, section, phase",
    "time": "time, times, time range, time slot, time window, time frame, timeframe, timing, when",
    "start": "start, start time, starts, starts at, scheduled time, scheduled start time, from",
    "end": "end, end time, ends, ends at, scheduled end time, to, until, finish",
    "minutes": "duration, minutes, duration minutes, duration min, estimated duration minutes, "
    "estimated duration, length",
    "description": "description, details, detail, how, how to, instructions",
    "reason": "reason, reasoning, scientific reasoning, rationale, why, benefit, benefits, "
    "science, evidence, explanation, integration, note, notes, tip, cue, trigger",
    "purpose": "purpose, objective, goal, intention, theme, aim",
    "why_it_matters": "why it matters, why this matters, why it works, why these matter",
    "connection_to_insights": "connection to insights, connection, insights, insight",
    "health_data_integration": "health data integration, health data, data integration",
    "task_type": "task type, type, category, kind",
    "priority": "priority, priority level, importance",
    "zone_type": "zone type, zone, energy zone, energy level",
    "archetype": "archetype",
    "date": "date, plan date, date of plan, routine date, schedule date, scheduled date, for date, "
    "today s date, day and date, day date",
}
_ROLES = {label: role for role, labels in _LABELS.items() for label in labels.split(", ")}
_BY_FIRST_WORD = {
    "why": "why_it_matters",
    "scientific": "reason",
    "behavioral": "connection_to_insights",
    "behavioural": "connection_to_insights",
}

_PART_OF_DAY = re.compile(
    r"\b(?:morning|mid ?day|noon|afternoon|evening|night|bedtime|wake ?up|wind ?down|lunchtime"
    r"|block|zone|slump|shift|phase)\b"
)
_LATE = re.compile(r"\b(?:afternoon|evening|night|bedtime|wind ?down|dinner)\b")
_COMMENTARY = re.compile(
    r"\b(?:summary|overview|introduction|conclusion|notes|tips|goals|metrics|insights|principles"
    r"|recommendations|reminders|considerations|guidelines|strategies|adaptations|alternatives"
    r"|modifications|takeaways|disclaimer|integration|tracking|factors|outcomes|thoughts"
    r"|monitoring|adjustments|resources|glance)"
    r"(?:$| (?:for|on|to) | of (?:the |my |your )?(?:to)?day)"
)
_ONE_DAY = re.compile(r"(?:day \d+|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b")


def words_of(label: str) -> str:
    """`timeBlocks`, `time_blocks` and `Time Blocks:` are all `time blocks`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def role_of(label: str) -> str | None:
    words = words_of(re.sub(r"\([^()]*\)", "", label))
    words = re.sub(r"^(?:specific|key|main|suggested|recommended) | \d+$", "", words)
    first, _, rest = words.partition(" ")
    if words not in _ROLES and first in ("task", "activity", "block"):
        return _ROLES.get(rest)
    if words.startswith("connection to ") and re.search("insight|behavio|goal|data", words):
        return "connection_to_insights"
    return _ROLES.get(words) or _BY_FIRST_WORD.get(first)


def names_part_of_day(title: str) -> bool:
    return bool(_PART_OF_DAY.search(words_of(title)))


def names_late_hours(title: str) -> bool:
    return bool(_LATE.search(words_of(title)))


def names_morning(title: str) -> bool:
    return "morning" in words_of(title)


def names_commentary(title: str) -> bool:
    return bool(_COMMENTARY.search(words_of(title)))


def day_named(title: str) -> str:
    """The `monday` or `day 2` that a title starts with, if any."""
    found = _ONE_DAY.match(words_of(title))
    return found[0] if found else ""
