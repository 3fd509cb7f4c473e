"""Markdown as an outline: every line under the heading, label or list item that it belongs to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from routines.plan_import.labels import names_part_of_day, role_of
from routines.plan_import.lines import LONGEST_LABEL, PlanLine, split_line, tasks_on_line

Kind = Literal["heading", "label", "item", "prose"]

# Headings rank 1 to 6. A line that only acts as a heading ranks below them all.
_BOLD, _PLAIN, _FIELD = 7, 8, 9
_BLOCK_FIELDS = {"tasks", "purpose", "why_it_matters", "connection_to_insights", "reason"}
_TYPED_BULLET = re.compile(r"^([ \t]*)[\u2022\u25e6\u25aa\u25cf\u2023\u00b7\u2013][ \t]+", re.M)
_CELL_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
# Markdown would run an unindented line on into the list item above it. Writers mean a new line.
_AFTER_LIST = re.compile(r"^(?:[ \t]+\S|[-*+] |\d+[.)] ).*\n(?=[^\sa-z|])", re.M)


@dataclass
class Node:
    kind: Kind
    line: PlanLine
    text: str = ""
    children: list["Node"] = field(default_factory=list)


def outline_of(text: str) -> list[Node]:
    # Indented text in a plan is never code, and unclosed images are slow to rule out.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "image"])
    text = _AFTER_LIST.sub("\\g<0>\n", _TYPED_BULLET.sub(r"\1- ", text))
    return _nest(SyntaxTreeNode(parser.parse(text)).children)


def _nest(parts: list[SyntaxTreeNode]) -> list[Node]:
    root = Node("heading", PlanLine(""))
    open_nodes = [(0, root)]
    for before, part in zip([None, *parts], parts, strict=False):
        above = open_nodes[-1][1].children
        if before and above and (before.type, part.type) == ("ordered_list", "bullet_list"):
            # Bullets that are indented too little for Markdown still belong to their number.
            above[-1].children += [node for _, node in _nodes(part)]
            continue
        if part.type == "hr":
            open_nodes = [(rank, node) for rank, node in open_nodes if rank < _BOLD]
        for rank, node in _nodes(part):
            while rank and open_nodes[-1][0] >= rank:
                open_nodes.pop()
            open_nodes[-1][1].children.append(node)
            if rank:
                open_nodes.append((rank, node))
    return root.children


def _nodes(part: SyntaxTreeNode) -> Iterator[tuple[int | None, Node]]:
    """Each node with its rank, if it heads what follows it."""
    if part.type == "heading":
        for text, _ in _lines(part):
            yield int(part.tag[1]), Node("heading", split_line(text, len(text)), text)
    elif part.type == "paragraph":
        yield from _paragraph(part)
    elif part.type in ("bullet_list", "ordered_list"):
        yield from ((None, node) for item in part.children for node in _item(item))
    elif part.type == "table":
        yield from ((None, node) for node in _table(part))
    elif part.type == "blockquote":
        yield from ((None, node) for node in _nest(part.children))


def _paragraph(part: SyntaxTreeNode) -> Iterator[tuple[int | None, Node]]:
    lines = [task for line in _lines(part) for task in _tasks(*line)]
    following = part.next_sibling
    heads_list = following is not None and following.type.endswith(("_list", "table"))
    for number, (text, emphasised) in enumerate(lines, 1):
        line = split_line(text, emphasised)
        role = role_of(line.title)
        introduces = heads_list if number == len(lines) else _opens_details(lines[number][0])
        is_bare = not line.rest or not text[emphasised:].strip(": ")
        rank = None
        if role and (line.span or not is_bare):
            rank = _FIELD if heads_list and number == len(lines) and role == "task" else None
        elif emphasised and (is_bare or introduces):
            rank = _FIELD if role in _BLOCK_FIELDS else _BOLD
        elif introduces and (line.span or len(text) <= LONGEST_LABEL) and text[-1] not in ".!":
            rank = _FIELD if role in _BLOCK_FIELDS else _PLAIN
        yield rank, Node("label" if rank else "prose", line, text)


def _opens_details(text: str) -> bool:
    return role_of(text.partition(":")[0]) in ("time", "tasks")


def _item(item: SyntaxTreeNode) -> list[Node]:
    parts = item.children
    lines = _lines(parts[0]) if parts and parts[0].type in ("paragraph", "heading") else []
    if not lines:
        return _nest(parts)
    items = [Node("item", split_line(*line), line[0]) for line in _tasks(*lines[0])]
    below = [Node("prose", split_line(*line), line[0]) for line in lines[1:]]
    items[-1].children = below + _nest(parts[1:])
    return items


def _tasks(text: str, emphasised: int) -> list[tuple[str, int]]:
    first, *more = tasks_on_line(text)
    return [(first, min(emphasised, len(first))), *((task, 0) for task in more)]


def _table(table: SyntaxTreeNode) -> list[Node]:
    """A row is an item whose cells are labelled by their columns, under its block if it has one."""
    header, *rows = (
        [" ".join(text for text, _ in _lines(cell)) for cell in row.children]
        for section in table.children
        for row in section.children
    )
    roles = [role_of(name) or role_of(name.partition("/")[0]) for name in header]
    named = [index for index, role in enumerate(roles) if role in ("task", "tasks", "title")]
    named += [index for index, role in enumerate(roles) if role in (None, "description")]
    if not named or not {"task", "tasks", "time", "start"} & set(roles):
        return []
    items: list[Node] = []
    blocks: list[Node] = []
    for row in rows:
        block = row[roles.index("block")] if "block" in roles else ""
        if row[0] and not any(row[1:]) and names_part_of_day(row[0]):
            blocks.append(_label(row[0]))
            continue
        if block and not (blocks and blocks[-1].text == block):
            blocks.append(_label(block))
        cells = [
            _cell(name if roles[index] else "note", cell)
            for index, (name, cell) in enumerate(zip(header, row, strict=True))
            if cell and index != named[0] and roles[index] != "block"
        ]
        parts = (part.strip(" -\u2022") for part in _CELL_BREAK.split(row[named[0]]))
        tasks = [Node("item", split_line(part), part) for part in parts if part]
        if len(tasks) > 1 and block and not blocks[-1].children:
            blocks[-1].children = cells + tasks
        elif tasks:
            tasks[0].children = cells + tasks[1:]
            (blocks[-1].children if blocks else items).append(tasks[0])
    return items + blocks


def _label(text: str) -> Node:
    text = _CELL_BREAK.sub(" ", text)
    return Node("label", split_line(text, len(text)), text)


def _cell(column: str, text: str) -> Node:
    text = _CELL_BREAK.sub(" ", text)
    return Node("item", PlanLine(column, text, is_labelled=True), text)


def _lines(part: SyntaxTreeNode) -> list[tuple[str, int]]:
    """Each line's plain text, and how much of its start is emphasised."""
    lines = [("", 0)]
    for piece in part.children[0].children if part.children else []:
        if piece.type in ("softbreak", "hardbreak"):
            lines.append(("", 0))
            continue
        text, emphasised = lines[-1]
        leads = piece.type in ("strong", "em") and not re.search(r"[^\W\d]", text[emphasised:])
        words = (node.content or " " for node in piece.walk() if not node.children)
        added = piece.content if piece.type == "text" else "".join(words)
        text = re.sub(r"\s+", " ", text + added).lstrip()
        lines[-1] = (text, len(text.rstrip()) if leads and not emphasised else emphasised)
    return [(text.rstrip(), emphasised) for text, emphasised in lines if text.strip()]
