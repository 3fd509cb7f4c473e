"""Finds the blocks and tasks in Markdown by how its lines nest and which of them carry times."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import chain

from routines.plan_import import labels
from routines.plan_import.day_picker import DayInFile, DayPicker
from routines.plan_import.find_dates import FoundDate, dates_in, labelled_dates
from routines.plan_import.lines import LONGEST_LABEL, with_colons, without_tags
from routines.plan_import.markdown_outline import outline_of
from routines.plan_import.markdown_topics import Topic, topic_of
from routines.plan_import.parsed_plan import ParsedItem, ParsedPlan, Unreadable
from routines.plan_import.text_dates import dates_of_text, heading_dates

SHORTEST_BLOCK = 60
"""Minutes. A shorter range with bullets below it is taken for a task with details."""


def read_markdown(text: str, picker: DayPicker) -> ParsedPlan:
    text = with_colons(text)
    root = topic_of(outline_of(text))
    topics = list(_walk(root))
    titles = Counter(topic.item.title.casefold() for topic in topics if topic.is_labelled)
    reader = _MarkdownReader({label for label, count in titles.items() if count > 1}, picker)
    blocks = reader.blocks_in(root)
    if not any(block.tasks for block in blocks) and reader.remarks:
        # A list of timed tasks is the plan, whatever heads it, if the file has no other.
        remarks, reader.remarks = reader.remarks, []
        blocks = reader.blocks_in(replace(remarks.pop(), item=ParsedItem("")))
        reader.remarks += remarks
    for remark in reader.remarks:
        reader.leave_out(remark, "it is a summary or a note, and no part of the day")
    if len(blocks) > 1 and all(block.span and not block.tasks for block in blocks):
        # Timed headings with only prose below them are the tasks themselves.
        blocks = [ParsedItem("", tasks=blocks)]
    has_times = any(each.span for block in blocks for each in (block, *block.tasks))
    is_named = any(labels.names_part_of_day(block.title) for block in blocks)
    if not any(block.tasks for block in blocks) or not (has_times or is_named or len(blocks) > 1):
        raise Unreadable("it has no list of tasks with times or under parts of the day")
    fields = {role: text for topic in topics for role, text in topic.item.fields.items()}
    dates = [found for found in dates_of_text(text) if found.text not in reader.other_days]
    return ParsedPlan(blocks, fields, dates=dates)


class _MarkdownReader:
    def __init__(self, repeated_labels: set[str], picker: DayPicker) -> None:
        self.picker = picker
        self.other_days: set[str] = set()
        self.repeated_labels = repeated_labels
        self.remarks: list[Topic] = []
        """Sections such as a summary, where they list times."""

    def blocks_in(self, parent: Topic) -> list[ParsedItem]:
        days: dict[object, list[Topic]] = {}
        others = []
        for topic in parent.children:
            if topic.children and not _is_commentary(topic) and (name := _day_of(topic)):
                days.setdefault(name, []).append(topic)
            else:
                others.append(topic)
        if len(days) < 2:
            return self._blocks_among(parent, parent.children)
        for topic in others:
            if topic.item.span or any(child.kind == "item" for child in topic.children):
                self.leave_out(topic, "it belongs to none of the days")
        sections = list(days.values())
        found = [DayInFile(each[0].text[:LONGEST_LABEL], _dates_of(each[0])) for each in sections]
        with self.picker.among(found) as position:
            chosen = [] if position is None else sections[position]
            self.other_days |= _dates_within(list(chain(*sections))) - _dates_within(chosen)
            return self._blocks_among(parent, chosen)

    def leave_out(self, topic: Topic, cause: str) -> None:
        self.picker.left_out.append((f"“{topic.item.title[:LONGEST_LABEL]}”", cause))

    def _blocks_among(self, parent: Topic, topics: list[Topic]) -> list[ParsedItem]:
        topics = _gathered(topics)
        if _is_schedule(topics):
            return [self._block(replace(parent, children=topics))]
        has_peers = sum(map(_could_be_block, topics)) > 1
        blocks = []
        for topic in topics:
            if _is_commentary(topic):
                self.remarks += [topic] if _timed(topic.children) else []
            elif _could_be_block(topic) and not _holds_blocks(topic, has_peers=has_peers):
                blocks.append(self._block(topic))
            elif topic.item.span and not topic.children:
                blocks.append(ParsedItem(topic.item.title, topic.item.span, tasks=[_task(topic)]))
            elif topic.children:
                blocks += self._section(topic)
        return blocks

    def _section(self, topic: Topic) -> list[ParsedItem]:
        days = len(self.picker.days)
        blocks = self.blocks_in(topic)
        has_list = any(child.kind == "item" for child in topic.children)
        if has_list and not blocks and len(self.picker.days) == days:
            self.leave_out(topic, "it has no times and names no part of the day")
        return blocks

    def _block(self, topic: Topic) -> ParsedItem:
        block = ParsedItem(topic.item.title, topic.item.span, dict(topic.item.fields))
        block.note("purpose", topic.rest)
        block.tasks = self._tasks_in(topic, block)
        return block

    def _tasks_in(self, parent: Topic, block: ParsedItem) -> list[ParsedItem]:
        tasks: list[ParsedItem] = []
        chosen = self._tasks_among(parent.children)
        for topic in parent.children:
            if not topic.item.span and _timed(topic.children) and not _is_commentary(topic):
                tasks += self._tasks_in(topic, block)
            elif id(topic) in chosen:
                tasks.append(_task(topic))
            elif not tasks:
                block.note("purpose", topic.text)
            elif topic.kind == "item":
                tasks[-1].note("reason", topic.text)
        return tasks

    def _tasks_among(self, topics: list[Topic]) -> set[int]:
        """Those that have a time or are called tasks, and the others that are written like them."""
        sure = [topic for topic in topics if topic.item.span or topic.is_task]
        listed = [topic for topic in topics if topic.kind != "prose" and not _is_commentary(topic)]
        short = [topic for topic in topics if len(topic.text) <= LONGEST_LABEL]
        models = sure or listed[:1] or (short if len(short) > 1 else [])
        kinds = {topic.kind for topic in models}
        if any(topic.is_task for topic in sure):
            kinds = set()
        alike = [
            topic
            for topic in topics
            if topic.kind in kinds
            and (topic.kind != "prose" or (not sure and _written_alike(topic, models[0])))
            and (topic.kind == "item" or not _is_commentary(topic))
            and not (sure and topic.item.title.casefold() in self.repeated_labels)
        ]
        return {id(topic) for topic in sure + alike}


def _dates_of(section: Topic) -> list[FoundDate]:
    is_heading = section.kind in ("heading", "label")
    return (heading_dates(section.text) if is_heading else []) or labelled_dates(
        section.item.fields.get("date", "")
    )


def _day_of(section: Topic) -> object:
    """Equal for two sections of one day, and empty for one that names no day."""
    dates = [] if section.item.span else _dates_of(section)
    # Any leap year serves to compare dates that have no year.
    days = dates[0].days(date(2000, 1, 1)) if dates else set()
    return frozenset((day.month, day.day) for day in days) or labels.day_named(section.item.title)


def _dates_within(sections: list[Topic]) -> set[str]:
    topics = [topic for section in sections for topic in _walk(section)]
    texts = [text for topic in topics for text in (topic.text, topic.item.fields.get("date", ""))]
    return {found.text for text in texts for found in dates_in(text)}


def _written_alike(line: Topic, first: Topic) -> bool:
    """A closing remark is a sentence, where the lines above it are not."""
    is_sentence, are_sentences = (each.text.endswith((".", "!", "?")) for each in (line, first))
    return len(line.text) <= LONGEST_LABEL and (are_sentences or not is_sentence)


def _task(topic: Topic) -> ParsedItem:
    title, tags = without_tags(topic.item.title)
    task = ParsedItem(title, topic.item.span, tags | without_tags(topic.rest)[1])
    details = list(_walk(topic))
    if not task.title and len(details) > 1:
        task.title = details[1].item.title
    task.note("description", topic.rest)
    for detail in details:
        if detail is not topic and detail.text.removesuffix(".") != task.title:
            task.note("description", detail.text)
        for role, text in detail.item.fields.items():
            task.note(role, text)
    return task


def _gathered(topics: list[Topic]) -> list[Topic]:
    """Nest lines by their times: `6:00 Tea` goes under a `Morning (6-8 AM)` on the same level."""
    gathered: list[Topic] = []
    host: Topic | None = None
    for topic in topics:
        if host and _belongs(topic, host):
            host.children.append(topic)
            continue
        title, span = topic.item.title, topic.item.span
        can_host = not span or span.end
        is_heading = labels.names_part_of_day(title) and len(topic.text) <= LONGEST_LABEL
        if all(child.kind == "prose" and not child.item.span for child in topic.children) and (
            can_host and (is_heading or (span and topic.kind in ("heading", "label")))
        ):
            host = topic = replace(topic, children=list(topic.children))
        else:
            host = None
        gathered.append(topic)
    return gathered


def _belongs(topic: Topic, host: Topic) -> bool:
    span, hours = topic.item.span, host.item.span
    if topic.lists_tasks or (_timed(topic.children) and span):
        return False
    if span and hours:
        return hours.holds_start_of(span) or (
            not span.end and bool(host.children) and span.start == hours.end
        )
    if span:
        return not (topic.children and _is_long(topic) and _is_named(topic))
    is_heading = len(topic.item.title.split()) <= 2 and _is_named(topic)
    return topic.kind == "prose" and not is_heading


def _is_schedule(topics: list[Topic]) -> bool:
    """Whether these are one run of timed tasks, with no blocks around them."""
    timed = _timed(topics)
    blocks = [topic for topic in topics if _reads_as_block(topic)]
    if any(not topic.item.span or _surely_block(topic) for topic in blocks):
        return False
    return len(timed) > 1 and len(blocks) * 2 <= len(timed)


def _could_be_block(topic: Topic) -> bool:
    if _is_commentary(topic) or (topic.kind == "prose" and not topic.children):
        return False
    if not topic.children:
        return bool(topic.item.span and (topic.item.fields or topic.kind != "item"))
    has_lines = len(topic.children) > 1 or topic.children[0].kind != "prose"
    return bool(topic.item.span) or _surely_block(topic) or (has_lines and _is_named(topic))


def _surely_block(topic: Topic) -> bool:
    return topic.lists_tasks or any(child.item.title for child in _timed(topic.children))


def _reads_as_block(topic: Topic) -> bool:
    if not topic.children or not _could_be_block(topic):
        return False
    return _surely_block(topic) or not topic.item.span or _is_long(topic)


def _holds_blocks(topic: Topic, *, has_peers: bool) -> bool:
    """Whether it is only a title or a section above the real blocks."""
    if len({_day_of(child) for child in topic.children if child.children} - {""}) > 1:
        return True
    if not has_peers and not topic.item.span and not topic.lists_tasks:
        return not _is_schedule(_gathered(topic.children)) and any(
            map(_reads_as_block, _gathered(topic.children))
        )
    blocks = [child for child in topic.children if child.item.span and _surely_block(child)]
    return len(blocks) * 2 > len(_timed(topic.children))


def _is_commentary(topic: Topic) -> bool:
    return not topic.item.span and labels.names_commentary(topic.item.title)


def _is_named(topic: Topic) -> bool:
    return labels.names_part_of_day(topic.item.title)


def _is_long(topic: Topic) -> bool:
    span = topic.item.span
    shortest = SHORTEST_BLOCK // 2 if _is_named(topic) else SHORTEST_BLOCK
    return span is not None and span.minutes >= shortest


def _timed(topics: list[Topic]) -> list[Topic]:
    return [topic for topic in topics if topic.item.span]


def _walk(topic: Topic) -> Iterator[Topic]:
    yield topic
    for child in topic.children:
        yield from _walk(child)
