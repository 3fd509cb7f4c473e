"""The lines that match no rule. Each is plainly description, or it is refused."""

import re

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import advice, refusal
from formulas.compiling.outline.layout import Layout
from formulas.compiling.outline.naming import find_names
from formulas.compiling.outline.syntax import Part, find, parse
from formulas.compiling.policy import terms_of
from formulas.compiling.policy.words import content

MAX_GUIDANCE_CHARACTERS = 1_500


def read_description(draft: Draft, layout: Layout) -> str:
    """Returns what the definitions say in prose, which is for the reading model."""
    rules = [b for b, _ in layout.bands] + [each.block for each in layout.verdicts]
    rules += [block for items in layout.points.values() for block, _ in items]
    first_rule = {block.heading: block.line for block in sorted(rules, key=lambda b: -b.line)}
    stated = {block for block, _ in layout.statements}
    guidance = ""
    for block in layout.rest:
        text, line = block.text, block.line
        is_among_rules = line >= first_rule.get(block.heading, line + 1)
        is_among_rules |= layout.is_under(
            block, "rules_lead", "points_lead", "age_lead", "ignore_lead"
        )
        is_among_rules |= block.parent in stated
        is_defining = layout.is_under(block, "terms_lead") and not is_among_rules
        leads_values = block in layout.definitions or block in layout.points
        leads_values |= bool(block.children and re.fullmatch(r"\*\*[^*]+\*\*:?", block.marked))
        if parse("declared", text, whole=False):
            why = ""
        elif any(parse("declared", each.text, whole=False) for each in block.above):
            # Only the line above was called description, perhaps to settle its own refusal.
            why = _sounds(find("effect", text))
        elif block.kind == "heading" or (leads_values and not text.endswith(".")):
            is_title = block.level == 1 and block.kind == "heading"
            if found := find("age", text) or find("narrowing" if is_title else "naming", text):
                draft.refusals.append(refusal(line, "heading", found.text, text, advice(text)))
            if block in layout.points and not is_title and _names_a_value(draft, block):
                draft.refusals.append(refusal(line, "heading", text, text, advice("add 2")))
            if block.children or is_title:
                continue
            why = _sounds(find("arithmetic", text))
        else:
            why = _why_a_rule(draft, layout, block, is_defining, is_among_rules)
        is_passed_on = is_defining and len(guidance) + len(text) < MAX_GUIDANCE_CHARACTERS
        guidance += f" {text}{';' * (block.kind == 'item')}" * is_passed_on
        draft.describe(line, text, is_passed_on=is_passed_on)
        if why and any(each.block.parent is block for each in layout.verdicts):
            draft.refusals.append(refusal(line, "above_verdicts", text))
        elif why:
            shown = text if len(text) <= 120 else f"{text[:120]}…"
            draft.refusals.append(refusal(line, "unread", shown, why, advice(block.marked)))
    return guidance.strip()


def _names_a_value(draft: Draft, lead: Block) -> bool:
    """Points under "Staff notes" may be meant for those alone."""
    named = find_names(draft, lead.text, lead.line)
    defined = [draft.terms[name] for name in terms_of(named.match)]
    return any(
        t.line != lead.line and not content(t.label) <= content(lead.text)
        for t in defined
        if t.values
    )


def _sounds(found: Part | None) -> str:
    return f'"{found.text}" sounds like a rule' if found else ""


def _why_a_rule(
    draft: Draft, layout: Layout, block: Block, is_defining: bool, is_among_rules: bool
) -> str:
    text = block.text
    if layout.bands and parse("reason", text):
        return ""
    is_title = block.line == 1 and text[-1:].isalpha() and not find("ruling", text)
    if is_title or parse("remark", text) or parse("purpose", text, whole=False):
        return _sounds(find("arithmetic", text) or find("age", text))
    if is_among_rules:
        return "it stands among the rules"
    # What is relevant is for the reading model to decide, so long as no defined value decides it.
    is_relevance = is_defining and any(
        parse("relevance", b.text, whole=False) for b in (block, block.above[0])
    )
    softened = re.sub(r"\b(only|unless)\b", "", text) if is_relevance else text
    if found := find("arithmetic" if is_defining else "ruling", softened) or find("dating", text):
        return _sounds(found)
    subject = re.split(r" (?:is|are|carry|that|from|without) | \(", text)[0]
    named = find_names(draft, subject if is_relevance else text, block.line)
    if named.match and not (is_relevance and (block.kind == "item" or len(named.others) > 1)):
        return "it names a defined value"
    if "carry less weight" in text:
        draft.assume(block.line, '"Less weight" gives no number, so it changes no points.')
    labels = (v.label for v in layout.verdicts if re.search(rf"\b{re.escape(v.label)}\b", text))
    is_caption = block.kind != "item" and len(text.split()) < (2 if text[-1:] == "." else 4)
    is_plain = is_defining or is_caption or block in layout.definitions or not content(text)
    is_plain = is_plain or bool(find("framing", text))
    unsure = "" if is_plain else "it may be a rule"
    return next((f"it names the verdict {label}" for label in labels), unsure)
