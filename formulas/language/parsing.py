"""Reads an expression in whichever of the two syntaxes it is written."""

import ast
import re
from itertools import accumulate

from formulas.language.findings import Fault
from formulas.language.limits import MAX_BRACKET_DEPTH, MAX_EXPRESSION_CHARACTERS
from formulas.language.python_syntax import from_python
from formulas.language.tree import Node, too_complex

QUOTED = r"""'[^']*'|"[^"]*\""""
# Python's strings, which are kept, and its comments, which end with their line.
_COMMENT = re.compile(r"""('(?:\\.|[^'\\])*'?|"(?:\\.|[^"\\])*"?)|#[^\r\n]*""")
_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def parse(text: str) -> Node:
    text = text.strip()
    if not text:
        raise Fault("syntax_error", "The expression is empty.")
    if len(text) > MAX_EXPRESSION_CHARACTERS:
        raise too_complex()
    bare = re.sub(QUOTED, "\0", text)
    if max(accumulate(_NESTING.get(character, 0) for character in bare)) > MAX_BRACKET_DEPTH:
        raise Fault("too_large", f"Brackets may nest {MAX_BRACKET_DEPTH} deep at most.")
    try:
        # Python would read SQL's 'it''s' as two strings, and drop the apostrophe.
        return _from_sql(text) if "\0\0" in bare else _from_either(text)
    except (RecursionError, MemoryError):
        raise too_complex() from None


def _from_either(text: str) -> Node:
    one_line = re.sub(r"[\r\n]+", " ", _COMMENT.sub(r"\1", text))
    try:
        python = ast.parse(one_line.strip(), mode="eval")
    except (SyntaxError, ValueError):
        return _from_sql(text)
    return from_python(python.body)


def _from_sql(text: str) -> Node:
    from formulas.language.sql_syntax import from_sql  # sqlglot is too heavy to load at start-up.

    return from_sql(text)
