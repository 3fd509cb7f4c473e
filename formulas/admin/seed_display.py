"""A version of a seed as rules for people to read, by itself or beside another."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.text import capfirst

from formulas.language import SeedField, fold
from formulas.models import SeedVersion
from formulas.seeds.plain_english import describe_steps, name_in_words

FILTER, EXTRACT, COMPUTE, REST = GROUPS = (
    "Which documents are read",
    "What is read from each",
    "How it adds up",
    "The rest",
)
_WORDS = re.compile(r"(\w+)")
_ANSWERS = {"bool": "Yes or no.", "int": "A whole number.", "float": "A number.", "string": "Text."}
_STRATEGY = {
    "priority_keywords": "Priority keywords",
    "priority_expr": "Documents are read from the highest",
    "stopping_condition": "If the run lets the seed decide, reading stops when",
    "early_verdict_expr": "The verdict is then",
    "use_embeddings_when": "Documents are also ranked by their meaning when",
}


@dataclass(frozen=True)
class ShownRule:
    group: str
    title: str
    lines: Sequence[str]
    branches: Sequence[str]
    written: Any

    @property
    def json(self) -> str:
        return _compact(self.written)


@dataclass(frozen=True)
class DiffLine:
    differs: bool
    words: list[tuple[str, bool]]
    """Its text in pieces, each with whether it is what differs."""


@dataclass(frozen=True)
class RuleDiff:
    """One rule in two versions."""

    title: str
    change: str
    before: list[DiffLine]
    after: list[DiffLine]


def rules_of(version: SeedVersion) -> Iterator[ShownRule]:
    formula = version.formula
    seed = formula.seed
    written = seed.model_dump(by_alias=True, exclude_unset=True)
    keywords = ", ".join(seed.filter.keywords)
    chosen = f"Those that mention any of: {keywords}." if keywords else "Every document."
    yield ShownRule(FILTER, "Keywords", [chosen], [], written["filter"])
    for field, source in zip(formula.fields, written["extract"]["fields"], strict=True):
        values = [f"{v}: {meaning}" if meaning else v for v, meaning in field.values.items()]
        yield ShownRule(EXTRACT, title_of(field.name), _question(field), values, source)
    for (name, words), source in zip(
        describe_steps(formula).items(), written["compute"], strict=True
    ):
        lines = [line for line in (source.get("description"), capfirst(words.lead)) if line]
        yield ShownRule(COMPUTE, title_of(name), lines, words.branches, source)
    reported = ", ".join(map(name_in_words, seed.output))
    yield ShownRule(REST, "Reported", [f"{capfirst(reported)}."], [], seed.output)
    if strategy := written.get("search_strategy"):
        lines = [f"{_STRATEGY[key]}: {_text(value)}" for key, value in strategy.items() if value]
        yield ShownRule(REST, "Reading order", lines, [], strategy)
    if hints := written.get("expansion_hints"):
        about = ", ".join(_text(value) for value in hints.values() if value)
        yield ShownRule(REST, "More keywords", [f"Suggestions draw on: {about}."], [], hints)


def side_by_side(before: SeedVersion, after: SeedVersion) -> list[RuleDiff]:
    old, new = (_by_name(version) for version in (before, after))
    pairs = []
    for key, rule in sorted((new | old).items(), key=lambda item: GROUPS.index(item[1].group)):
        one, other = old.get(key), new.get(key)
        left, right = ([*each.lines, *each.branches] if each else [] for each in (one, other))
        change = "Added" if one is None else "Removed" if other is None else ""
        if one and other and one.written != other.written:
            change = "Changed"
            if sorted(left) == sorted(right):
                left, right = one.json.splitlines(), other.json.splitlines()
        pairs.append(RuleDiff(rule.title, change, _marked(left, right), _marked(right, left)))
    return pairs


def title_of(name: str) -> str:
    return str(capfirst(name_in_words(name)))


def _by_name(version: SeedVersion) -> dict[tuple[str, str], ShownRule]:
    """A rule goes by its name in the seed, or by its title if it has none."""
    rules = [*rules_of(version)]
    if lines := [line for line in version.agenda.splitlines() if line.strip()]:
        rules.append(ShownRule(REST, "Agenda", lines, [], lines))
    named = (EXTRACT, COMPUTE)
    return {(r.group, fold(r.written["name"]) if r.group in named else r.title): r for r in rules}


def _marked(lines: Sequence[str], others: Sequence[str]) -> list[DiffLine]:
    shared = set(lines) & set(others)
    theirs = {word for line in others if line not in shared for word in _WORDS.split(line)}
    return [
        DiffLine(True, [(w, bool(theirs) and w not in theirs) for w in _WORDS.split(line)])
        if line not in shared
        else DiffLine(False, [(line, False)])
        for line in lines
    ]


def _question(field: SeedField) -> list[str]:
    asked = f"{field.description.rstrip('.')}. " if field.description else ""
    return [asked.replace("?.", "?") + _ANSWERS.get(field.type, "One of:")]


def _text(value: str | list[str]) -> str:
    return value if isinstance(value, str) else ", ".join(value)


def _compact(value: Any, indent: str = "") -> str:
    """JSON in which whatever is short or a plain list stays on one line."""
    flat, inner = json.dumps(value, ensure_ascii=False), f"{indent}  "
    if len(flat) > 64 and isinstance(value, dict):
        parts = [f"{inner}{_compact(key)}: {_compact(part, inner)}" for key, part in value.items()]
        return "{\n" + ",\n".join(parts) + f"\n{indent}}}"
    if len(flat) > 64 and isinstance(value, list) and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _compact(part, inner) for part in value) + f"\n{indent}]"
    return flat
