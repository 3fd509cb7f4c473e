"""Markdown as a tree of headings, sentences and list items, each with its line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from formulas.compiling.outline.errors import NotAnOutline, OutlineError, refusal
from formulas.compiling.outline.typography import plain
from formulas.compiling.policy.words import sentences

MAX_CHARACTERS = 200_000
MAX_BLOCK_CHARACTERS = 4_000
MAX_DEPTH = 8

_UNFINISHED = re.compile(r"(,|\b(is|are|as|be|an?|the|and|or|of|if|considered))$")
_OTHERWISE = re.compile(r"[,;] (?=otherwise,? \**[A-Z])")
_EXPLAINS = re.compile(r"meaning|description|definition|examples?", re.I)


@dataclass(eq=False)
class Block:
    """A heading owns its section; a sentence or an item owns the list that follows it."""

    kind: Literal["heading", "sentence", "item"]
    # With its **bold** marks.
    marked: str
    line: int
    # A heading's level, or an item's indent.
    level: int = 0
    parent: "Block | None" = field(default=None, repr=False)
    children: "list[Block]" = field(default_factory=list)
    # For a table's header, the name of its first column. Its text is that of the last.
    column: str = ""

    @property
    def text(self) -> str:
        return self.marked.replace("**", "")

    @property
    def items(self) -> "list[Block]":
        return [child for child in self.children if child.kind == "item"]

    @property
    def above(self) -> "list[Block]":
        """The blocks that this one stands under, nearest first."""
        return [self.parent, *self.parent.above] if self.parent else []

    @property
    def heading(self) -> "Block":
        return next(block for block in (self, *self.above) if block.kind == "heading")

    def adopt(self, child: "Block") -> "Block":
        child.parent = self
        self.children.append(child)
        return child

    def walk(self) -> "Iterator[Block]":
        for child in self.children:
            yield child
            yield from child.walk()


def read_blocks(agenda: str) -> Block:
    if len(agenda) > MAX_CHARACTERS:
        line = agenda.count("\n", 0, MAX_CHARACTERS) + 1
        raise OutlineError(line, f"An agenda may have at most {MAX_CHARACTERS:,} characters.")
    text = plain(agenda)
    if not text.strip():
        raise OutlineError(1, "The agenda is empty.")
    root = section = lead = Block("heading", "", 1)
    items: list[Block] = []
    for block in _blocks(text):
        if block.kind == "item":
            items = [item for item in items if item.level + 1 < block.level]
            if len(items) == MAX_DEPTH:
                raise NotAnOutline(block.line, f"Lists may be nested at most {MAX_DEPTH} deep.")
            items.append((items[-1] if items else lead).adopt(block))
            continue
        items = []
        if block.kind == "heading":
            while section.level >= block.level and section.parent:
                section = section.parent
            section = lead = section.adopt(block)
        else:
            lead = (lead if block.column and lead.text.endswith(":") else section).adopt(block)
    return root


def _blocks(text: str) -> Iterator[Block]:
    columns: list[str] = []
    above = ["", "", *text.split("\n")]
    for number, lines in paragraphs(text):
        columns *= bool(above[number].strip())  # An empty line ends a table.
        indent = len(lines[0]) - len(lines[0].lstrip())
        lines = [_unadorned(line) for line in lines]
        whole = " ".join(lines)
        if len(whole) > MAX_BLOCK_CHARACTERS:
            cause = f"This paragraph has more than {MAX_BLOCK_CHARACTERS:,} characters."
            raise NotAnOutline(number, cause)
        cells = [cell.strip() for cell in whole.strip("|").split("|")] if whole[:1] == "|" else []
        if cells:
            yield from _table_row(cells, columns, number)
        elif found := re.fullmatch(r"(#{1,6}) *(?:\d+(?:(?:\.\d+)+[.)]?|[.)]) )?(.*?)[ #]*", whole):
            yield Block("heading", found[2], number, len(found[1]))
        elif whole.startswith("- "):
            yield Block("item", whole[2:], number, indent)
        elif whole.casefold().replace("*", "").startswith("description:"):
            yield Block("sentence", whole, number)
        else:
            at = 0
            for sentence in (part for each in sentences(whole) for part in _OTHERWISE.split(each)):
                passed = sum(len(" ".join(lines[:n])) < at for n in range(1, len(lines)))
                yield Block("sentence", sentence, number + passed)
                at += len(sentence) + 1
        columns = (columns or cells) if cells else []


def _table_row(cells: list[str], columns: list[str], line: int) -> Iterator[Block]:
    """A row reads as "first cell (its meaning): other cell"."""
    kept = [n for n, name in enumerate(columns or cells) if not (n and _EXPLAINS.fullmatch(name))]
    if len(kept) > 2 or len(cells) != len(columns or cells):
        raise refusal(line, "table")
    if not columns:
        yield Block("sentence", cells[kept[-1]], line, column=cells[0].strip("*") or "Category")
    elif len(kept) == 1:
        yield Block("item", f"**{cells[0].strip('*')}**: {' '.join(cells[1:])}", line)
    else:
        meanings = "".join(f" ({cell})" for n, cell in enumerate(cells) if cell and n not in kept)
        yield Block("item", f"{cells[0]}{meanings}: {cells[kept[1]]}", line)


def paragraphs(text: str) -> list[tuple[int, list[str]]]:
    """Each line with those that carry on its sentence."""
    found: list[tuple[int, list[str]]] = []
    last = ""
    for number, line in enumerate(text.split("\n"), start=1):
        body = line.strip()
        is_open = bool(last) and last[0] not in "#|"
        if re.fullmatch(r"[-=*_|: ]*", body):
            if (
                is_open
                and re.fullmatch(r"===+|---+", body)
                and not found[-1][1][0].lstrip().startswith("- ")
            ):
                found[-1][1][0] = f"{'#' if '=' in body else '##'} {found[-1][1][0]}"
            body = ""
        elif (
            is_open
            and not re.match(r"- |[#|]", body)
            and (_UNFINISHED.search(last) or (last[-1] not in ".:!?" and re.match(r"[a-z(]", body)))
        ):
            found[-1][1].append(line)
        else:
            found.append((number, [line]))
        last = body
    return found


def _unadorned(line: str) -> str:
    line = re.sub(r"^> (?=[A-Z*])|`", "", " ".join(line.split())).replace("__", "**")
    return re.sub(r"(?<![\w*])([*_])(?=\w)([^*_]+)\1(?![\w*])", r"\2", line)
