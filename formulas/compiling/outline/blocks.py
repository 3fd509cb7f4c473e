"""Markdown as a tree of headings, paragraphs and list items, each with its line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from formulas.compiling.outline.errors import NotAnOutline, OutlineError
from formulas.compiling.outline.typography import plain

MAX_CHARACTERS = 200_000
MAX_BLOCK_CHARACTERS = 4_000
MAX_DEPTH = 8

_MARKDOWN = MarkdownIt("commonmark", {"html": False, "maxNesting": 4 * MAX_DEPTH})
_MARKDOWN.enable("table").disable("code")

Kind = Literal["heading", "paragraph", "item", "quoted"]


@dataclass(eq=False)
class Block:
    """A heading owns its section; a paragraph or an item owns the list that follows it."""

    kind: Kind
    text: str
    line: int
    bold: list[str] = field(default_factory=list)
    parent: "Block | None" = field(default=None, repr=False)
    children: "list[Block]" = field(default_factory=list)
    level: int = 0

    @property
    def items(self) -> "list[Block]":
        return [child for child in self.children if child.kind == "item"]

    @property
    def heading(self) -> "Block":
        """The heading of the section that this block opens or stands in."""
        return self if self.kind == "heading" or not self.parent else self.parent.heading

    @property
    def headings(self) -> str:
        """That heading and those above it, the title aside."""
        heading = self.heading
        if not heading.parent or (heading.level == 1 and heading.parent.children[0] is heading):
            return ""
        return f"{heading.parent.headings} {heading.text}"

    def adopt(self, child: "Block") -> "Block":
        child.parent = self
        self.children.append(child)
        return child

    def walk(self) -> "Iterator[Block]":
        for child in self.children:
            yield child
            yield from child.walk()


def parse(agenda: str) -> Block:
    if len(agenda) > MAX_CHARACTERS:
        line = agenda.count("\n", 0, MAX_CHARACTERS) + 1
        raise OutlineError(line, f"An agenda may have at most {MAX_CHARACTERS:,} characters.")
    text = plain(agenda)
    if not text.strip():
        raise OutlineError(1, "The agenda is empty.")
    tree = _Tree(text.split("\n"))
    tokens = _MARKDOWN.parse(text)
    for index, token in enumerate(tokens):
        tree.take(token, tokens[index - 1])
    return tree.root


class _Tree:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self.root = self.section = self.lead = Block("heading", "", 1)
        self.open_items: list[Block] = []
        self.cells: list[Block] = []

    def take(self, token: Token, before: Token) -> None:
        line = token.map[0] + 1 if token.map else 1
        if token.type == "list_item_open":
            if len(self.open_items) == MAX_DEPTH:
                raise NotAnOutline(line, f"Lists may be nested at most {MAX_DEPTH} deep.")
            owner = self.open_items[-1] if self.open_items else self.lead
            self.open_items.append(owner.adopt(Block("item", "", line)))
        elif token.type == "list_item_close":
            self.open_items.pop()
        elif token.type == "fence":
            self.section.adopt(Block("quoted", " ".join(token.content.split()), line))
        elif token.type == "tr_close":
            self._row()
        elif token.type == "inline":
            self._inline(token, before, line)

    def _inline(self, token: Token, before: Token, line: int) -> None:
        pieces = self._pieces(token, line)
        if before.type == "heading_open":
            self._heading(pieces[0], int(before.tag[1]))
            pieces = pieces[1:]
        elif before.type in ("th_open", "td_open"):
            pieces[0].kind = "heading" if before.type == "th_open" else "item"
            self.cells.append(pieces.pop(0))
        elif self.open_items:
            item, piece = self.open_items[-1], pieces.pop(0)
            if item.text:
                item.adopt(piece)
            else:
                item.text, item.bold = piece.text, piece.bold
        for piece in pieces:
            self.lead = self.section.adopt(piece)

    def _heading(self, heading: Block, level: int) -> None:
        while self.section.level >= level and self.section.parent:
            self.section = self.section.parent
        heading.kind, heading.level = "heading", level
        heading.text = re.sub(r"^\d+(?:(?:\.\d+)+[.)]?|[.)]) ", "", heading.text)
        self.section = self.lead = self.section.adopt(heading)

    def _row(self) -> None:
        """A table reads as a list: its header leads, and a row is "first cell: the others"."""
        first, text = self.cells[0], ": ".join(cell.text for cell in self.cells if cell.text)
        if first.kind == "heading":
            lead = self.lead.text if self.lead.text.endswith(":") else first.text
            self.lead = self.lead.adopt(Block("paragraph", f"{lead} ({text})", first.line))
        else:
            bold = [words for cell in self.cells for words in cell.bold]
            self.lead.adopt(Block("item", text, first.line, bold))
        self.cells = []

    def _pieces(self, inline: Token, line: int) -> list[Block]:
        """One block, or several where a blank line was left out between statements."""
        pieces = [Block("paragraph", "", line)]
        in_bold = False
        for token in inline.children or ():
            piece = pieces[-1]
            if token.type in ("softbreak", "hardbreak"):
                line += 1
                piece.text += " "
                if self._starts_afresh(self.lines[line - 1], piece.text) and not in_bold:
                    pieces.append(Block("paragraph", "", line))
            elif token.type in ("strong_open", "strong_close"):
                in_bold = token.nesting == 1
                piece.bold += [""] * in_bold
            else:
                piece.text += token.content
                if in_bold:
                    piece.bold[-1] += token.content
            if len(piece.text) > MAX_BLOCK_CHARACTERS:
                cause = f"This paragraph has more than {MAX_BLOCK_CHARACTERS:,} characters."
                raise NotAnOutline(piece.line, cause)
        for piece in pieces:
            piece.text = " ".join(piece.text.split())
            piece.bold = [" ".join(words.split()).strip(" :.,") for words in piece.bold]
        return pieces

    def _starts_afresh(self, source: str, so_far: str) -> bool:
        if self.open_items:
            return source.startswith("**") or (source[:1].isupper() and source.rstrip()[-1] == ":")
        unfinished = re.search(r"\b(is|as|be|a|an|the|and|or|of|considered) $", so_far[-20:])
        return (source.startswith(("**", "Otherwise")) and not unfinished) or (
            "**" in source and so_far.endswith((". ", ": "))
        )
