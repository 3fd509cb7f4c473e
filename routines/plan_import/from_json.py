"""Finds a plan in JSON: nested, flat or keyed by block."""

import re
from itertools import islice
from typing import Any

from routines.plan_import import labels
from routines.plan_import.day_picker import DayInFile, DayPicker
from routines.plan_import.find_dates import Certainty, FoundDate, dates_in
from routines.plan_import.json_dates import dates_of_object
from routines.plan_import.lines import LONGEST_LABEL, split_line
from routines.plan_import.parsed_plan import ParsedItem, ParsedPlan, check_size
from routines.plan_import.text_dates import heading_dates
from routines.timing.parse_times import TimeRange, range_at, range_in

MAX_DEPTH = 20

_NOT_FIELDS = {None, "title", "task", "tasks", "blocks", "time", "start", "end"}


def read_json(value: Any, picker: DayPicker) -> ParsedPlan | None:
    reader = _JsonReader(picker)
    blocks = reader.blocks_in(value, "", 0)
    has_tasks = any(block.tasks for block in blocks)
    return ParsedPlan(blocks, reader.fields, reader.warnings, reader.dates) if has_tasks else None


class _JsonReader:
    def __init__(self, picker: DayPicker) -> None:
        self.picker = picker
        self.fields: dict[str, str] = {}
        self.warnings: list[str] = []
        self.dates: list[FoundDate] = []
        self.has_dated_start = False

    def blocks_in(self, value: Any, key: str, depth: int) -> list[ParsedItem]:
        blocks = self._blocks_in(value, key, depth)
        # An object that holds no part of the plan has dates of its own, such as a birthday.
        if blocks:
            self.dates += heading_dates(key[:LONGEST_LABEL]) + dates_of_object(value)
        return blocks

    def _blocks_in(self, value: Any, key: str, depth: int) -> list[ParsedItem]:
        if depth > MAX_DEPTH:
            return []
        if isinstance(value, list):
            return self._from_list(value, key, depth)
        if not isinstance(value, dict):
            return []
        parts = _by_role(value)
        if "archetype" in parts:
            self.fields["archetype"] = _text(parts["archetype"])
        if isinstance(parts.get("blocks"), list) and isinstance(parts.get("tasks"), list):
            return self._from_flat(parts["blocks"], parts["tasks"])
        if isinstance(parts.get("blocks"), dict | list):
            return self.blocks_in(parts["blocks"], "blocks", depth + 1)
        if "tasks" in parts:
            block = self._block(value, key if depth else "")
            is_plan = any(each.span for each in (block, *block.tasks)) or _names_a_block(block)
            return [block] if block.span else _grouped(block) if is_plan else []
        loose = {k: v for k, v in value.items() if range_at(k) or labels.role_of(k) == "task"}
        if loose and (labels.names_part_of_day(key) or all(map(range_at, value))):
            return [self._block({**value, "tasks": loose}, key)]
        days = [(name, inner) for name, inner in value.items() if _names_a_day(name)]
        if len(days) > 1 or (days and heading_dates(days[0][0][:LONGEST_LABEL])):
            return self._one_day(days, depth)
        found = (self.blocks_in(inner, name, depth + 1) for name, inner in value.items())
        return [block for blocks in found for block in blocks]

    def _from_list(self, values: list[Any], key: str, depth: int) -> list[ParsedItem]:
        parts = [_by_role(value) for value in values if isinstance(value, dict)]
        if any(isinstance(part.get("blocks"), dict | list) for part in parts) or _are_days(values):
            return self._one_day([("", value) for value in values], depth)
        if any("tasks" in part for part in parts):
            return [self._block(value, "") for value in values if isinstance(value, dict)]
        is_timed = any("time" in part or "start" in part for part in parts)
        is_named = key != "blocks" and labels.names_part_of_day(key)
        if is_named or (is_timed and not labels.names_commentary(key)):
            return _grouped(self._block({"tasks": values}, key))
        return []

    def _one_day(self, days: list[tuple[str, Any]], depth: int) -> list[ParsedItem]:
        """The blocks of the day that is wanted, if it is among these. Each may have a key."""
        if len(days) == 1:
            return self._day(*days[0], depth)
        with self.picker.among([_day_in_file(*each) for each in days]) as position:
            return [] if position is None else self._day(*days[position], depth)

    def _day(self, key: str, value: Any, depth: int) -> list[ParsedItem]:
        self.dates += heading_dates(key[:LONGEST_LABEL])
        return self.blocks_in(value, "", depth + 1)

    def _from_flat(self, listed: list[Any], items: list[Any]) -> list[ParsedItem]:
        check_size(blocks=len(listed), tasks=len(items))
        objects = [each if isinstance(each, dict) else {"title": each} for each in listed]
        blocks = [self._block(each, "") for each in objects]
        names: dict[str, list[ParsedItem]] = {}
        for block, source in zip(blocks, objects, strict=True):
            given = (_text(source.get("id")), _text(_by_role(source).get("title")))
            for name in {block.title, block.fields.get("block", ""), *given}:
                names.setdefault(labels.words_of(name), []).append(block)
        names.pop("", None)
        strays = ParsedItem("Other tasks")
        for task in self._tasks(items):
            link = labels.words_of(task.fields.get("block", ""))
            named = names.get(link) or _numbered(link, blocks, task)
            around = (block for block in named or blocks if _starts_within(task.span, block.span))
            next(around, named[0] if named else strays).tasks.append(task)
        if strays.tasks:
            self.warnings.append(
                f"{len(strays.tasks)} of the tasks belong to no listed block, "
                f"and are kept under “{strays.title}”."
            )
        return [*blocks, strays] if strays.tasks else blocks

    def _block(self, value: dict[str, Any], key: str) -> ParsedItem:
        parts = _by_role(value)
        name = _text(parts.get("title") or parts.get("block")) or _name_of(key)
        name = _name_of(name) if "_" in name else name
        block = self._item(parts, name)
        if (line := split_line(name, len(name))).span:
            block.title, block.span = line.title or name, block.span or line.span
            block.fields.setdefault("purpose", line.rest)
        block.tasks = self._tasks(parts.get("tasks"))
        return block

    def _tasks(self, listed: Any) -> list[ParsedItem]:
        if isinstance(listed, dict | list):
            check_size(tasks=len(listed))
        if isinstance(listed, dict):
            return [self._task(value, key) for key, value in listed.items()]
        values = listed if isinstance(listed, list) else [listed]
        return [self._task(value, "") for value in values if value]

    def _task(self, value: Any, key: str) -> ParsedItem:
        if not isinstance(value, dict):
            text = " ".join(_text(value).split())
            line = split_line(f"{key}: {text}" if key and range_at(key) else text)
            return ParsedItem(line.title, line.span, {"description": line.rest})
        parts = _by_role(value)
        if range_at(key):
            parts, key = {"time": key, **parts}, ""
        title = _text(parts.get("title") or parts.get("task") or _name_of(key))
        task = self._item(parts, title or _text(parts.pop("description", "")))
        if not task.span and (line := split_line(" ".join(task.title.split()))).span:
            task.title, task.span = line.title, line.span
            task.note("description", line.rest)
        return task

    def _item(self, parts: dict[str, Any], title: str) -> ParsedItem:
        times = [_text(parts.get(role)) for role in ("start", "time", "end")]
        start, hours, end = (range_in(text[:100]) for text in times)
        if not self.has_dated_start:
            # Only the first, because the last tasks of a day may come after midnight.
            dated = dates_in(f"{times[0][:100]} {times[1][:100]}", Certainty.OF_A_PART)[:1]
            self.dates, self.has_dated_start = self.dates + dated, bool(dated)
        span = start or hours
        if span and end:
            span = TimeRange(span.start, end.start)
        for text, found in zip(times, (start, hours, end), strict=True):
            if text and not found:
                self.warnings.append(f"“{title[:80]}”: “{text[:40]}” is not a time of day.")
        fields = {role: _text(value) for role, value in parts.items() if role not in _NOT_FIELDS}
        return ParsedItem(title, span, fields)


def _by_role(value: dict[str, Any]) -> dict[str, Any]:
    """Where two keys mean the same, the first that holds something wins."""
    pairs = [(labels.role_of(key[:100]), inner) for key, inner in value.items()]
    return {role: inner for role, inner in reversed(pairs) if role and inner not in (None, "")}


def _names_a_day(key: str) -> bool:
    return bool(labels.day_named(key[:LONGEST_LABEL]) or heading_dates(key[:LONGEST_LABEL]))


def _day_in_file(key: str, value: Any) -> DayInFile:
    named = value.get("day") or _by_role(value).get("title") if isinstance(value, dict) else ""
    name = key or (f"Day {named}" if isinstance(named, int) else _text(named))
    dates = heading_dates(key[:LONGEST_LABEL]) + dates_of_object(value)
    return DayInFile(name[:LONGEST_LABEL] or "".join(each.text for each in dates[:1]), dates)


def _are_days(values: list[Any]) -> bool:
    """Lists of tasks that each have a date or a weekday of their own."""
    days = [value for value in values if isinstance(value, dict)]
    names = {
        _text(part.get("date")) or labels.day_named(_day_in_file("", value).name)
        for value in days
        if "tasks" in (part := _by_role(value))
    }
    return len(names - {""}) == len(days) > 1


def _numbered(link: str, blocks: list[ParsedItem], task: ParsedItem) -> list[ParsedItem]:
    """The block that `2` or `plan_block_2` points to. A task's own time is a surer guide."""
    number = re.search(r"(?:^|block )([1-9]\d?)$", link)
    if not number or any(_starts_within(task.span, block.span) for block in blocks):
        return []
    return blocks[int(number[1]) - 1 :][:1]


def _names_a_block(block: ParsedItem) -> bool:
    names = [block.title, *(task.fields.get("block", "") for task in block.tasks)]
    return any(map(labels.names_part_of_day, names))


def _grouped(block: ParsedItem) -> list[ParsedItem]:
    """Splits a bare list of tasks by the blocks that they name, if they name any."""
    groups: dict[str, ParsedItem] = {}
    for task in block.tasks:
        name = task.fields.get("block", block.title)
        groups.setdefault(name, ParsedItem(name)).tasks.append(task)
    return list(groups.values()) if set(groups) - {block.title} else [block]


def _starts_within(task: TimeRange | None, block: TimeRange | None) -> bool:
    return bool(task and block and block.holds_start_of(task))


def _name_of(key: str) -> str:
    if labels.role_of(key) in ("blocks", "tasks", "task"):
        return ""
    return key if " " in key or ":" in key else labels.words_of(key).title()


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return " - ".join(str(inner) for inner in islice(value.values(), 2))
    if isinstance(value, list):
        return "\n".join(inner for inner in value if isinstance(inner, str))
    return "" if value is None else str(value).strip()
