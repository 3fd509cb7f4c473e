"""The JSON ways to write a condition: a step's `where` and a rule's `when`."""

import re
from collections.abc import Sequence
from typing import Any

from formulas.language.findings import Fault, shown
from formulas.language.parsing import QUOTED, parse
from formulas.language.tree import COMPARISONS, Apply, Constant, Name, Node, among
from formulas.language.values import fold, to_number

_SIGN = r"[<>]=?|[!=]?="
_OPENS = rf"\s*(?:{_SIGN}|(?:not\s+)?in\s*[(\[]|between\s+-?\d|is\s+(?:not\s+)?(?:null|none)\b)"
_MISSING_SUBJECT = re.compile(rf"({QUOTED})|(^|\(|\band\b|\bor\b)(?={_OPENS})", re.IGNORECASE)
_SUBJECT = "_subject_"
_TESTS = {sign: sign for sign in COMPARISONS} | {
    "==": "=",
    "equals": "=",
    "value": "=",
    "in": "=",
    "<>": "!=",
    "not_equals": "!=",
    "not_in": "!=",
}


class Conditions:
    """Reads conditions, given the enum labels, which stay labels even if they look like `< 5`."""

    def __init__(self, labels: dict[str, set[str]]) -> None:
        self.labels = labels

    def where(self, where: Any) -> Node:
        if isinstance(where, str):
            return parse(where)
        if isinstance(where, list):
            return Apply("and", [self.where(part) for part in where])
        if not isinstance(where, dict):
            raise Fault("wrong_shape", f"{shown(where)} is not a condition.")
        parts = {key: value for key, value in where.items() if not key.startswith("_")}
        if isinstance(parts.get("field"), str) and len(parts) > 1:
            return self.test(Name(parts.pop("field")), parts)
        tests = [self._entry(key, value) for key, value in parts.items()]
        return tests[0] if len(tests) == 1 else Apply("and", tests)

    def _entry(self, key: str, value: Any) -> Node:
        if fold(key) == "not":
            return Apply("not", [self.where(value)])
        if fold(key) not in ("and", "or"):
            return self.test(Name(key), value)
        if not isinstance(value, list) or not value:
            raise Fault("wrong_shape", f'"{key}" takes a list of conditions.')
        return Apply(fold(key), [self.where(part) for part in value])

    def test(self, subject: Node, wanted: Any) -> Node:
        """`subject` against a value, a list of values, `{">=": 2}` or `">= 2"`."""
        if wanted is None:
            return Apply("missing", [subject])
        if isinstance(wanted, dict):
            return Apply("and", [_operator(subject, key, value) for key, value in wanted.items()])
        if isinstance(wanted, list):
            return Apply("or", [self.test(subject, each) for each in _filled(wanted)])
        if not isinstance(wanted, str) or self._is_label(subject, wanted):
            return Apply("=", [subject, _constant(wanted)])
        if re.match(rf"[\s(]*{_OPENS}", wanted[:200], re.IGNORECASE):
            return _substitute(parse(_MISSING_SUBJECT.sub(_insert_subject, wanted)), subject)
        return Apply("=", [subject, Constant(unquote(wanted))])

    def when(self, source: Node | None, when: Any) -> Node:
        if source is None:
            return Constant(when) if isinstance(when, bool) else self.where(when)
        if isinstance(when, str) and not self._is_label(source, when) and _is_whole(when):
            return _substitute(parse(_MISSING_SUBJECT.sub(_insert_subject, when)), source)
        return self.test(source, when)

    def _is_label(self, subject: Node, text: str) -> bool:
        return isinstance(subject, Name) and fold(text) in self.labels.get(fold(subject.name), ())


def unquote(text: str) -> str:
    text = text.strip()
    if len(text) >= 2 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1].replace(text[0] * 2, text[0]).replace("\\" + text[0], text[0])
    return text


def _is_whole(when: str) -> bool:
    return bool(re.search(r"[<>=]|\bin\s*[(\[]|\bbetween\s+-?\d", re.sub(QUOTED, "", when), re.I))


def _filled(values: Sequence[Any]) -> Sequence[Any]:
    if not values:
        raise Fault("wrong_shape", "An empty list of values matches nothing.")
    return values


def _operator(subject: Node, key: str, value: Any) -> Node:
    sign = _TESTS.get(fold(key))
    if sign is None:
        raise Fault("wrong_shape", f"{shown(key)} is not a test. Use {', '.join(_TESTS)}.")
    if isinstance(value, list) and sign in ("=", "!="):
        return among(subject, map(_constant, _filled(value)), negated=sign == "!=")
    return Apply(sign, [subject, _constant(value)])


def _constant(value: Any) -> Constant:
    if isinstance(value, str | bool | None):
        return Constant(value)
    return Constant(to_number(value))


def _insert_subject(match: re.Match[str]) -> str:
    return match[1] or f"{match[2]} {_SUBJECT} "


def _substitute(node: Node, subject: Node) -> Node:
    if isinstance(node, Apply):
        return Apply(node.op, [_substitute(arg, subject) for arg in node.args])
    return subject if isinstance(node, Name) and node.name == _SUBJECT else node
