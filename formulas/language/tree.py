"""The tree that both syntaxes parse into. Parsers leave types open; `type_check` fills them in."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from formulas.language.findings import Fault
from formulas.language.limits import MAX_EXPRESSION_CHARACTERS, MAX_TREE_DEPTH, MAX_TREE_SIZE

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")


class Type(StrEnum):
    NUMBER = "a number"
    TEXT = "text"
    FLAG = "true or false"
    DATE = "a date"
    LIST = "a list"
    NULL = "null"
    OPEN = "an attribute"


@dataclass(eq=False, slots=True)
class Constant:
    value: Any
    type: Type = Type.OPEN


@dataclass(eq=False, slots=True)
class Name:
    name: str
    type: Type = Type.OPEN
    # SQL's "double quotes": a name if there is one, otherwise text.
    quoted: bool = False


@dataclass(eq=False, slots=True)
class Apply:
    """An operation. The arguments of `case` are condition, value, ..., default."""

    op: str
    args: Sequence["Node"]
    type: Type = Type.OPEN
    size: int = field(init=False)
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        branches = [arg for arg in self.args if isinstance(arg, Apply)]
        self.size = len(self.args) + sum(branch.size for branch in branches)
        self.depth = 1 + max((branch.depth for branch in branches), default=0)
        if self.size > MAX_TREE_SIZE or self.depth > MAX_TREE_DEPTH:
            raise too_complex()


Node = Constant | Name | Apply


def too_complex() -> Fault:
    return Fault(
        "too_large",
        f"An expression may have {MAX_EXPRESSION_CHARACTERS:,} characters, {MAX_TREE_SIZE:,} terms "
        f"and {MAX_TREE_DEPTH} levels at most. Split it up.",
    )


def among(subject: Node, options: Iterable[Node], *, negated: bool = False) -> Apply:
    """`NOT IN` is a run of `!=`, so that it is false for null like any other comparison."""
    join, test = ("and", "!=") if negated else ("or", "=")
    return Apply(join, [Apply(test, [subject, option]) for option in options])


def total(terms: Sequence[Node]) -> Node:
    """A balanced sum, so that a long run of modifiers stays shallow."""
    if len(terms) == 1:
        return terms[0]
    half = len(terms) // 2
    return Apply("+", [total(terms[:half]), total(terms[half:])])


def walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Apply):
            pending += reversed(node.args)


def names_in(root: Node) -> list[str]:
    """Every mention of a name, in order."""
    return [node.name for node in walk(root) if isinstance(node, Name)]


def outcomes(node: Node) -> list[Node]:
    """The branches that can become the node's value."""
    if isinstance(node, Apply) and node.op == "case":
        return [leaf for arm in (*node.args[1::2], node.args[-1]) for leaf in outcomes(arm)]
    return [node]


def cut_points(roots: Iterable[Node], name: str) -> list[Any] | None:
    """The constants that `name` is compared with, or None if it is used in any other way."""
    cuts, mentions = [], 0
    for node in (node for root in roots for node in walk(root)):
        match node:
            case Name() if node.name == name:
                mentions += 1
            case Apply(op, [Name(found), Constant(cut)] | [Constant(cut), Name(found)]) if (
                op in COMPARISONS and found == name and cut is not None
            ):
                cuts.append(cut)
    return sorted(set(cuts)) if len(cuts) == mentions else None


def position_among(cuts: Sequence[Any], value: Any) -> tuple[int, bool]:
    """Two values with the same position compare alike with every cut point."""
    return bisect_left(cuts, value), value in cuts
