"""Simplifies an outline, so that a line such as `Reasoning:` becomes a field of its topic."""

from dataclasses import dataclass, field

from routines.plan_import.labels import role_of
from routines.plan_import.lines import split_line
from routines.plan_import.markdown_outline import Kind, Node
from routines.plan_import.parsed_plan import ParsedItem
from routines.timing.parse_times import TimeRange, range_in

_OF_A_TASK = {"reason", "description", "minutes", "task_type", "priority"}
_TIMES = {"time", "start", "end"}


@dataclass
class Topic:
    """A line that could be a block or a task, with the lines below it that could be too."""

    kind: Kind
    item: ParsedItem
    text: str = ""
    rest: str = ""
    is_labelled: bool = False
    is_task: bool = False
    """The text says so: it is labelled `Task:` or listed under `Tasks:`."""
    lists_tasks: bool = False
    children: list["Topic"] = field(default_factory=list)


def topic_of(nodes: list[Node]) -> Topic:
    root = Topic("heading", ParsedItem(""))
    _fill(root, nodes)
    return root


def _fill(parent: Topic, nodes: list[Node], *, are_tasks: bool = False) -> None:
    previous: Topic | None = None
    coming: TimeRange | None = None
    for node in nodes:
        role = _role(node)
        if role in ("tasks", "blocks"):
            parent.lists_tasks |= role == "tasks"
            _fill(parent, node.children or _listed_inline(node), are_tasks=role == "tasks")
            previous = None
        elif role in _TIMES:
            coming = _give_time(role, node, previous or parent)
        elif _is_subtitle(node) and not previous and not parent.item.span:
            parent.item.span = node.line.span
            parent.item.note(str(role_of(node.line.title)), node.line.rest)
            _fill(parent, node.children)
        elif role == "date" and node.children:
            # The date is the line below this label, and the plan may follow it.
            _fill(parent, node.children[0].children + node.children[1:])
        elif role and role != "task":
            is_of_previous = previous and (previous.is_task or role in _OF_A_TASK)
            owner = previous if previous and is_of_previous else parent
            owner.item.note(role, _all_text(node))
        else:
            previous = _topic(node, is_labelled_task=role == "task")
            previous.is_task |= are_tasks and node.kind == nodes[0].kind
            previous.item.span = previous.item.span or coming
            parent.children.append(previous)
            coming = None


def _role(node: Node) -> str | None:
    line = node.line
    role = role_of(line.title)
    if role in _TIMES:
        has_time = line.span or range_in(line.rest)
        return role if has_time and not node.children else None
    if role == "date" and line.rest and node.children:
        return None  # A heading such as `Date: 19 December`, with the day's plan below it.
    if role == "task":
        return role if line.rest or line.span else "tasks" if node.children else None
    if line.span or role in ("title", "block") or not (line.is_labelled or node.children):
        return None
    return None if role == "blocks" and line.rest else role


def _is_subtitle(node: Node) -> bool:
    """Such as `6:00-8:00 AM | Zone: Peak`, below a block's name."""
    line = node.line
    is_field = role_of(line.title) in ("zone_type", "purpose")
    return bool(line.span and line.rest and is_field and node.kind != "item")


def _topic(node: Node, *, is_labelled_task: bool) -> Topic:
    line, span = node.line, node.line.span
    if line.rest and role_of(line.title) in ("task", "block", "title", "time"):
        line = split_line(line.rest)
    topic = Topic(
        node.kind,
        ParsedItem(line.title, span or line.span),
        text=node.line.rest if is_labelled_task else node.text,
        rest=line.rest,
        is_labelled=line.is_labelled,
        is_task=is_labelled_task,
    )
    _fill(topic, node.children)
    _adopt_bare_time(topic)
    return topic


def _adopt_bare_time(topic: Topic) -> None:
    """A lone time on the line below a title is that title's time."""
    timed = [child for child in topic.children if child.item.span]
    if topic.item.span or not timed or timed[0] is not topic.children[0]:
        return
    first = timed[0]
    if not first.item.title and all(other.item.title for other in timed[1:]):
        topic.item.span = first.item.span
        topic.item.fields |= first.item.fields
        topic.lists_tasks |= first.lists_tasks
        topic.children[:1] = first.children


def _give_time(role: str, node: Node, owner: Topic) -> TimeRange | None:
    """Gives a `Time:` line to its owner, or returns it for the next task if that has one."""
    span, item = node.line.span or range_in(node.line.rest), owner.item
    if role == "end":
        if span and item.span:
            item.span = TimeRange(item.span.start, span.start)
        return None
    if item.span:
        return span
    item.span = span
    return None


def _listed_inline(node: Node) -> list[Node]:
    parts = node.line.rest.split("; ")
    return [Node("item", split_line(part), part) for part in parts if part]


def _all_text(node: Node) -> str:
    below = [child.text for child in _descendants(node)]
    return "\n".join(filter(None, [node.line.rest, *below]))


def _descendants(node: Node) -> list[Node]:
    return [each for child in node.children for each in (child, *_descendants(child))]
