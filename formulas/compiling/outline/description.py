"""The lines that match no rule. Each is plainly description, or it is refused."""

import re

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.conditions import HINT
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import NotAnOutline
from formulas.compiling.outline.layout import Layout
from formulas.compiling.outline.naming import find_names
from formulas.compiling.outline.syntax import find, parse

MAX_GUIDANCE_CHARACTERS = 1_500

# The first pattern that a refused line has chooses its hint.
_HINTS = {
    r"\b(doubl|tripl|twice|multipl[iy]|x ?\d)": (
        "Points can't be multiplied, except by age. Write the extra as \"Add 2 points if it is "
        'critical".'
    ),
    r"\b(cap|capped|maximum|minimum|at most|no more than|up to)\b": (
        'Only the whole score has limits: "The score is capped at 20" or "The score never goes '
        'below 0".'
    ),
    r"\b(overrid|regardless|automatic|always|immediate|straight)": (
        'Write an override as the first verdict: "**Stop** if there is 1 or more injury".'
    ),
    r"\b(half|weigh|decay|fade)|(day|week|month|year)s?( old)?:": (
        'Only age gives a weight. Under "Recency:", write "- Within 6 months: full value" and '
        '"- Older: half value".'
    ),
    r"\bpoints?\b|[+-]\d": (
        'Write points as "- Injury: 8 points", "Add 2 points if they mention pain" or "Subtract '
        '2 points if …".'
    ),
    r"\b(ignor|exclu|count|only|old|disregard|skip)": (
        'Say which documents count with defined values: "Only own notes count", "Ignore minor '
        'notes from staff, unless they are urgent" or "Ignore notes older than 90 days".'
    ),
    r"\b(if|when|otherwise|score)\b": (
        f'Write a verdict as "**Stop** if …" or "**Carry on** otherwise". {HINT}'
    ),
    "": (
        'Write it as a value ("- **Injury**: pain that stops training"), as points ("- Injury: '
        '8 points") or as a verdict ("**Stop** if the score is 12 or more").'
    ),
}


def read_description(draft: Draft, layout: Layout) -> str:
    """Returns what the definitions say in prose, which is for the reading model."""
    rules = [b for b, _ in layout.bands] + [each.block for each in layout.verdicts]
    rules += [block for items in layout.points.values() for block, _ in items]
    first_rule = {block.heading: block.line for block in sorted(rules, key=lambda b: -b.line)}
    names = {*layout.definitions, *layout.points}
    guidance = ""
    for block in layout.rest:
        is_declared = any(parse("declared", b.text, whole=False) for b in (block, *block.above))
        is_among_rules = block.line >= first_rule.get(block.heading, block.line + 1)
        is_among_rules |= layout.is_under(
            block, "rules_lead", "points_lead", "age_lead", "ignore_lead"
        )
        is_defining = layout.is_under(block, "terms_lead") and not is_among_rules
        is_name = block.kind == "heading" or (
            bool(block.items) and _is_title(block, block in names)
        )
        with draft.reading():
            if not is_declared:
                _refuse_rule(draft, layout, block, is_name, is_defining, is_among_rules)
            if is_name and (block.kind == "heading" or block in names):
                continue
            if is_defining and len(guidance) + len(block.text) < MAX_GUIDANCE_CHARACTERS:
                guidance += f" {block.text}{';' * (block.kind == 'item')}"
                draft.describe(block.line, block.text, is_passed_on=True)
            else:
                draft.describe(block.line, block.text)
    return guidance.strip()


def _is_title(block: Block, leads_values: bool) -> bool:
    return not block.text.endswith(".") and (leads_values or len(block.text.split()) <= 3)


def _refuse_rule(
    draft: Draft,
    layout: Layout,
    block: Block,
    is_name: bool,
    is_defining: bool,
    is_among_rules: bool,
) -> None:
    text = block.text
    if is_name:
        is_title = block.level == 1 and block.kind == "heading"
        found = find("age", text) or find("narrowing" if is_title else "naming", text)
        if found and block.children:
            cause = (
                f'"{found.text}" would change the lines under "{text}". Use a plain heading, and '
                "write the rule as a line of its own."
            )
            raise NotAnOutline(block.line, f"{cause} {_hint(text)}")
        if found:
            raise _refusal(block, f'"{found.text}" sounds like a rule')
        return
    if layout.bands and parse("reason", text):
        return
    if parse("remark", text) or parse("purpose", text, whole=False):
        found = find("arithmetic", text) or find("age", text)
    elif is_among_rules:
        raise _refusal(block, "it stands among the rules")
    else:
        is_relevance = is_defining and any(
            parse("relevance", b.text, whole=False) for b in (block, *block.above[:1])
        )
        softened = re.sub(r"\b(only|unless)\b", "", text) if is_relevance else text
        found = find("arithmetic" if is_defining else "ruling", softened)
        found = found or find("dating", text)
        subject = re.split(r" (?:is|are|carry|that|from|without) | \(", text)[0]
        if block.kind != "item" or not is_relevance:
            named = find_names(draft, subject if is_relevance else text, block.line)
            if named.match and not found and not (is_relevance and len(named.others) > 1):
                raise _refusal(block, "it names a defined value")
        for each in layout.verdicts if not found else ():
            if re.search(rf"(?<!^)\b{re.escape(each.label)}\b", text):
                raise _refusal(block, f"it names the verdict {each.label}")
        if not found and "carry less weight" in text:
            draft.assume(block.line, '"Less weight" gives no number, so it changes no points.')
    if found:
        raise _refusal(block, f'"{found.text}" sounds like a rule')


def _hint(text: str) -> str:
    return next(hint for pattern, hint in _HINTS.items() if re.search(pattern, text, re.I))


def _refusal(block: Block, why: str) -> NotAnOutline:
    text = block.text if len(block.text) <= 120 else f"{block.text[:120]}…"
    return NotAnOutline(
        block.line,
        f'"{text}" can\'t be read whole, and {why}. {_hint(block.text)} If it changes no result, '
        'make it a paragraph that starts with "Description:".',
    )
