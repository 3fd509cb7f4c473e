"""Matches one line of an outline against a rule of `grammar.peg`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from parsimonious import Grammar, ParseError
from parsimonious.nodes import Node

from formulas.compiling.policy.words import NUMBER, SPELLED, with_digits

GRAMMAR = Path(__file__).with_name("grammar.peg")

_TOKEN = re.compile(
    r"""(?P<quote>"[^"]+"|(?<!\w)'.+?'(?!\w))|\*\*|[<>=]=|->|(?:\bx(?=[\d.]))|e\.g\.|i\.e\."""
    rf"|(?P<number>(?:(?<![\w%)])[+-])?{NUMBER}(?!\d|st\b|nd\b|rd\b|th\b))"
    rf"|{SPELLED.pattern}|\b[a-z]+(?=-(?:half|third|quarter|fifth|tenth)s?\b)|\w+(?:['-][^\W\d]+)*|\S",
    re.I,
)


@cache
def _grammar() -> Grammar:
    # A pattern may go on over several lines, each indented by 16 spaces.
    return Grammar(re.sub(r"\n {16}(?=\S)", "", GRAMMAR.read_text()))


@dataclass(frozen=True)
class Line:
    """`words` is what the grammar sees: lower-case tokens, each followed by one space."""

    source: str
    words: str
    # Where each token begins and ends in `words`, and where that is in `source`.
    begins: dict[int, int]
    ends: dict[int, int]


@lru_cache(maxsize=4_096)
def _line(source: str) -> Line:
    words, begins, ends = "", {}, {}
    for found in _TOKEN.finditer(source.rstrip(" .;!")):
        word = "<quote>" if found["quote"] else found[0].lower()
        word = word.replace(",", "") if found["number"] else with_digits(word)
        begins[len(words)] = found.start()
        words += f"{word} "
        ends[len(words)] = found.end()
    return Line(source, words, begins, ends)


@dataclass(frozen=True)
class Part:
    """The stretch of a line that one rule matched."""

    node: Node
    line: Line

    @property
    def rule(self) -> str:
        return str(self.node.expr_name)

    @property
    def words(self) -> str:
        return str(self.node.text).strip()

    @property
    def text(self) -> str:
        """As it was written."""
        begin, end = self.line.begins.get(self.node.start), self.line.ends.get(self.node.end)
        return self.line.source[begin:end] if self.words else ""

    def parts(self, *rules: str) -> "list[Part]":
        """The parts right under this one, or only those of these rules."""
        found = (Part(node, self.line) for node in _named(self.node))
        return [part for part in found if not rules or part.rule in rules]

    def part(self, *rules: str) -> "Part | None":
        return next(iter(self.parts(*rules)), None)

    def __getitem__(self, rule: str) -> "Part":
        return self.parts(rule)[0]

    def within(self, rule: str) -> "list[Part]":
        """The parts of this rule, at any depth."""
        return [x for p in self.parts() for x in ([p] if p.rule == rule else p.within(rule))]


def _named(node: Node) -> Iterator[Node]:
    for child in node.children:
        yield from [child] if child.expr_name else _named(child)


@lru_cache(maxsize=4_096)
def parse(rule: str, text: str, *, whole: bool = True) -> Part | None:
    """The text as this rule, or None. Unless `whole`, the rule need only match its beginning."""
    line, expression = _line(text), _grammar()[rule]
    try:
        return Part((expression.parse if whole else expression.match)(line.words), line)
    except (ParseError, RecursionError):
        return None


def find_all(rule: str, text: str) -> Iterator[Part]:
    """Each stretch of the text that matches this rule, from left to right."""
    line, expression, end = _line(text), _grammar()[rule], 0
    for begin in line.begins:
        with suppress(ParseError):
            if begin >= end:
                end = (node := expression.match(line.words, begin)).end
                yield Part(node, line)


def find(rule: str, text: str) -> Part | None:
    return next(find_all(rule, text), None)
