"""Finds the statements that give a verdict, and splits each into its label and its conditions."""

import re
from dataclasses import dataclass, replace

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.definitions import GLOSSARY
from formulas.compiling.outline.draft import PolicyDraft
from formulas.compiling.outline.number_ranges import take_range
from formulas.compiling.outline.quantities import opens_with_quantity, score_span
from formulas.compiling.outline.words import bare, sentences

_HEADING = re.compile(r"\b(verdicts?|decisions?|thresholds?|conclusions?)\b", re.I)
_REST = (
    r"(?:(?:in |for )?(?:all|any|every) other(?:s| \w+)|(?:for )?(?:any|every)(?:thing|one) else"
    r"|(?:none of (?:the above|these)|neither|no other \w+)(?: appl\w+| holds?| is true)?(?=\W*$))"
)
_OTHERWISE = re.compile(rf"\W*(?:if )?(?:otherwise|else|(?:by )?default|{_REST})\b", re.I)
_IF = r"(?:if|when|whenever|where)"
_LABEL = r"(?P<label>[^,:;.]{1,60}?)"
_IS = r"(?:then )?(?:(?:the|it|they|an?) (?:\w+ ){0,2}?(?:is|are) (?:considered |rated )?)?"
_FORMS = [
    re.compile(form, re.I)
    for form in (
        rf"(?P<when>otherwise|else|default|{_REST})(?:[,:]| ->| -)? {_IS}{_LABEL}\.?",
        rf"(?:else |otherwise,? )?(?P<when>{_IF} .+)(?:,| then| ->|:) {_IS}{_LABEL}\.?",
        rf"{_IS}{_LABEL},? \(?(?P<when>(?:{_IF}|otherwise|by default|{_REST})\b.*)",
        rf"(?P<when>.+?) [-=]> {_LABEL}\.?",
        rf"{_LABEL}(?::| -| =| (?=\()) ?(?P<when>.*)",
    )
]
_REVERSED = re.compile(rf"(?P<when>.+?)(?::| - | =) ?{_LABEL}\.?")
_LONGEST_LABEL = 6


@dataclass(frozen=True)
class Statement:
    block: Block
    label: str
    when: str
    # The blocks under it, each a condition.
    clauses: list[Block]
    # The block's other sentences.
    rest: str = ""

    @property
    def otherwise(self) -> re.Match[str] | None:
        return _OTHERWISE.match(self.when)


def find_statements(draft: PolicyDraft) -> list[Statement]:
    """Takes each sure statement, and the less sure ones that keep them company."""
    candidates = [found for block in draft.unused() if (found := _statement(block))]
    company = {_place(found.block) for found in candidates if _is_sure(found)}
    company = company or _tables_of_ranges(candidates)
    leads = {
        found.block.parent for found in candidates if found.block.kind == "item" and _is_sure(found)
    }
    statements = []
    for found in candidates:
        block = found.block
        if block in draft.used or (block in leads and not _is_sure(found)):
            continue
        if _place(block) in company or _HEADING.search(_place(block).text):
            statements.append(found)
            draft.used.update((block, *found.clauses))
            if block.kind == "item" and block.parent:
                draft.take_lead(block.parent)
    return statements


def _tables_of_ranges(candidates: list[Statement]) -> set[Block]:
    """The last list that is all like "Low: 0-3", for an agenda that never says "score"."""
    ranges = {
        found.block
        for found in candidates
        if found.otherwise or ((span := score_span(found.when)) and span.low != span.high)
    }
    leads = [_place(found.block) for found in candidates if found.block in ranges]
    whole = [
        lead for lead in dict.fromkeys(leads) if len(lead.items) > 1 and ranges >= {*lead.items}
    ]
    return set(whole[-1:])


def _place(block: Block) -> Block:
    return block.parent or block


def _is_sure(found: Statement) -> bool:
    if GLOSSARY.search(found.block.headings):
        return False
    if found.block.kind == "heading":
        return any(_OTHERWISE.match(c.text) or _is_score(c.text) for c in found.clauses)
    worded = re.match(rf"{_IF}\b|otherwise", found.when, re.I)
    if worded and (found.otherwise or found.clauses):
        return bool(found.block.bold) or found.block.kind == "item"
    when = re.sub(rf"^{_IF} ", "", found.when, flags=re.I)
    lead = _place(found.block).text if found.block.kind == "item" else ""
    return _is_score(when, lead) or bool(worded and opens_with_quantity(when))


def _is_score(text: str, lead: str = "") -> bool:
    named = re.search(r"\b(score|total|points)\b", text, re.I) or re.search(
        r"\bscore\b", lead, re.I
    )
    span = score_span(bare(text)) if named else None
    # One exact figure, as in "Mild: 2 points", is an award unless the score is named.
    return span is not None and (span.low != span.high or "score" in text.casefold())


def _statement(block: Block) -> Statement | None:
    if block.kind == "heading":
        return _from_heading(block)
    said = sentences(block.text)
    marked = [text for text in said if any(label in text for label in block.bold)]
    if len(said) > 1 and (len(marked) == 1 or (not marked and block.kind == "item")):
        text = (marked or said)[0]
        found = _statement(replace(block, text=text))
        rest = " ".join(other for other in said if other != text)
        return found and replace(found, block=block, rest=rest)
    if len(said) > 1:
        return None
    parts = _around_bold(block)
    if not parts and block.kind == "item":
        parts = _unmarked(block.text)
    elif not parts and block.kind == "paragraph" and _HEADING.search(block.heading.text):
        parts = _unmarked(block.text, _FORMS[:3])
    if not parts or not (parts[1] or block.items):
        return None
    return Statement(block, *parts, block.items)


def _from_heading(block: Block) -> Statement | None:
    if (
        block.level < 2
        or _HEADING.search(block.text)
        or re.search(r"\b(rules|scor)", block.text, re.I)
    ):
        return None
    inside = [child for child in block.children if child.kind != "heading"]
    if not inside or any(_around_bold(child) for child in block.walk()):
        return None
    if any(_is_sure(found) for item in block.items if (found := _statement(item))):
        return None
    if otherwise := next((child for child in inside if _OTHERWISE.match(child.text)), None):
        return Statement(block, block.text, otherwise.text, [*inside, *otherwise.items])
    if inside[0].kind == "paragraph" and inside[0].items:
        return Statement(block, block.text, inside[0].text, [inside[0], *inside[0].items])
    return Statement(block, block.text, "", inside)


def _around_bold(block: Block) -> tuple[str, str] | None:
    for label in block.bold:
        if not label or label.casefold() in ("any", "all", "if", "when", "not"):
            continue
        before, _, after = block.text.partition(label)
        if not (_is_label(label) or _stands_as_label(before, label, after)):
            continue
        if re.match(rf"(?:else |otherwise,? )?{_IF}\b", before, re.I) and not re.match(
            rf" {_IF}", after
        ):
            lead = re.sub(r"^(?:else|otherwise),? ", "", before, flags=re.I)
            return label, re.sub(r"(?:,| then| ->|:)[^,\d]*$", "", lead).strip()
        when = (
            re.sub(rf"^ \w+(?= {_IF} )", "", after).lstrip(" :,=>").removeprefix("- ").rstrip(".")
        )
        if not when and (otherwise := _OTHERWISE.match(before)):
            return label, otherwise[0]
        if not when or (_OTHERWISE.match(before) and not re.match(_IF, when)):
            is_condition = not block.items or _OTHERWISE.match(before)
            return label, before.strip(" :,->=") if is_condition else ""
        if not before or re.match(rf"{_IF}\b", when, re.I) or _OTHERWISE.match(when):
            return label, when
    return None


def _unmarked(text: str, forms: list[re.Pattern[str]] = _FORMS) -> tuple[str, str] | None:
    """In "3 complaints: Warn" the figure is the condition, so it is a label only if nothing is."""
    for fits in (_is_label, _is_numbered_label):
        for form in (*forms, _REVERSED) if forms is _FORMS else forms:
            if (found := form.fullmatch(text)) and fits(found["label"]):
                return found["label"].strip(" \"'"), found["when"].rstrip(".")
    return None


def _stands_as_label(before: str, bold: str, after: str) -> bool:
    """Whether bold text that starts with a digit is where only a verdict can be."""
    if not (bold.isdecimal() or _is_numbered_label(bold)):
        return False
    if re.match(rf",? (?:{_IF}|otherwise)\b", after, re.I):
        return not before or not bold.isdecimal()
    if not before:
        return not opens_with_quantity(f"{bold} ") and bool(re.match(r"$|:| [-=]", after))
    ends_rule = _OTHERWISE.match(before) or re.search(r"(?:[:,>]| then) $", before)
    return bool(ends_rule) and not after.strip(".")


def _is_numbered_label(text: str) -> bool:
    """As "3 stars" and "1st class" are, and no amount of points or range is."""
    return (
        len(text.split()) <= _LONGEST_LABEL
        and bool(re.match(r"[\d.]+[- ]?(?!x\b|%)[^\d\s.,+-]", text))
        and not take_range(text)
        and not re.search(r"\b(score|points?|pts?)\b", text, re.I)
    )


def _is_label(text: str) -> bool:
    return (
        0 < len(text.split()) <= _LONGEST_LABEL
        and not _OTHERWISE.fullmatch(text)
        and not score_span(text)
        and not re.search(r"^[\d<>+-]|\b(score|points)\b.*\d", text, re.I)
    )
