"""Finds the list items that give points, however they are worded."""

import re
from dataclasses import dataclass
from fractions import Fraction

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.draft import PolicyDraft
from formulas.compiling.outline.errors import OutlineError
from formulas.compiling.outline.words import NUMBER, SIGNED, number, sentences, with_digits

_TAKE = "subtract|deduct|lose|remove|minus"
_VERBS = rf"(?:(?P<take>{_TAKE})|add|plus|score|earn|get|gain|award|(?:is |are )?worth)s?"
_AMOUNT = rf"(?:\b{_VERBS} )?(?<![\w.+-])(?<!\d to )(?P<n>{SIGNED})"
_WITH_UNIT = re.compile(rf"{_AMOUNT} ?(?:(?:extra|more|bonus) )?(?:points?|pts?)\b\.?", re.I)
_BARE = re.compile(
    rf"(?:(?<=[:=>-] )|(?<=\()|(?=[+-]|(?:add|score|{_TAKE})s? )){_AMOUNT}"
    r"(?=$|[.,;:)](?!\d)| \(| (?:each|if|for|when)\b)",
    re.I,
)
_LOWERS = re.compile(r"\b(?:reduc|lower|decreas|cut|take)\w*(?: \w+){0,3} (?:by|off|away) $", re.I)
_OFF = re.compile(r"(?:(?:is|are) )?(?:off|less|fewer|deduct\w+|subtracted|taken off)\W*$", re.I)
_SCORING = re.compile(r"\b(points?|pts|scor\w+|modifiers?|bonus\w*|penalt\w+)\b", re.I)
_LIMIT = re.compile(r"\b(cap(ped|s)?|max(imum)?|minimum|at most|floor|ceiling|up to)\W*$", re.I)
_ABOUT_TOTAL = re.compile(
    r"(the )?(total|max(imum)?|minimum|scores?|cap)\b( score| is| are|$)", re.I
)
_START = re.compile(
    rf"\b(?:(?:starts?|begins?) (?:at|with|from)(?: a score of)?"
    rf"|(?:starting|base) score(?: is|:| of)) ({SIGNED})",
    re.I,
)
_PROVISO = re.compile(r"\b(if|unless|only|once|max\w*|cap\w*|except|up to|per|times)\b", re.I)


@dataclass(frozen=True)
class PointsItem:
    label: str
    meaning: str
    points: Fraction
    is_signed: bool
    line: int


PointsList = tuple[Block, list[PointsItem]]


def read_start(draft: PolicyDraft) -> Fraction:
    for block in draft.unused():
        if _SCORING.search(f"{block.headings} {block.text}") and (
            found := _START.search(block.text)
        ):
            if block.kind == "item" or len(sentences(block.text)) == 1:
                draft.used.add(block)
            return number(found[1])
    return Fraction(0)


def find_lists(draft: PolicyDraft) -> list[PointsList]:
    """Claims the items that give points. They are read once the definitions are known."""
    found = []
    for lead, items in draft.lists():
        announced = bool(_SCORING.search(f"{lead.heading.headings} {lead.text}"))
        entries = {item: entry for item in items if (entry := _entry(draft, item, announced))}
        if entries:
            draft.used.update(entries)
            draft.take_lead(lead)
            _refuse_repeats(list(entries.values()))
            found.append((lead, list(entries.values())))
    return found


def _entry(draft: PolicyDraft, item: Block, announced: bool) -> PointsItem | None:
    text = re.sub(rf"([:(] ?[+-]) (?={NUMBER})", r"\1", item.text)
    text = re.sub(r"\b(?:\w+ty[- ])?\w+(?= points?\b)", lambda word: with_digits(word[0]), text)
    text = re.sub(r"(?<=: )no points\b", "0 points", text)
    found = _WITH_UNIT.search(text) or (_BARE.search(text) if announced else None)
    if not found:
        return None
    before = text[: found.start()].rstrip(" :=>,(-")
    after = re.sub(r"^(?: each\b)?[ ).,:;-]*", "", text[found.end() :])
    if _LIMIT.search(before) or _ABOUT_TOTAL.match(before):
        return None
    if not before:
        before, after = re.sub(r"^(?:for|if|when|per)(?: each| every| an?)? ", "", after), ""
    label, _, meaning = before.rstrip(".").partition(": ")
    if item.bold and item.bold[0] and label.startswith(f"{item.bold[0]} - "):
        label, meaning = item.bold[0], before.removeprefix(f"{item.bold[0]} - ")
    if not label:
        return None
    if _PROVISO.search(after) or re.search(r"\d", after):
        draft.leave_out(item.line, after)
    lowers = bool(found["take"] or _LOWERS.search(text[: found.start()]) or _OFF.match(after))
    points = -abs(number(found["n"])) if lowers else number(found["n"])
    is_signed = lowers or bool(re.match("add|plus", found[0], re.I)) or found["n"][0] in "+-"
    return PointsItem(label, " ".join(filter(None, (meaning, after))), points, is_signed, item.line)


def _refuse_repeats(entries: list[PointsItem]) -> None:
    lines: dict[str, int] = {}
    for entry in entries:
        first = lines.setdefault(entry.label.casefold(), entry.line)
        if first != entry.line:
            raise OutlineError(entry.line, f'"{entry.label}" already has points, on line {first}.')
