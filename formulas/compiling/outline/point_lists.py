"""What the items of each list of points stand for: defined values, a new enum, or new flags."""

from dataclasses import dataclass, field
from itertools import permutations

from formulas.compiling.outline.amounts import figure, sign_of
from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.definitions import NONE_OF_THESE, are_grades, name_of, says_one_of
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import refusal, refuse_word
from formulas.compiling.outline.layout import Layout, Parsed
from formulas.compiling.outline.naming import find_names
from formulas.compiling.outline.rows import by_names, refuse_unaskable
from formulas.compiling.outline.syntax import Part, find, parse
from formulas.compiling.policy import Is, Match, terms_of
from formulas.compiling.policy.words import content, is_blank, show, stems

_EXTRAS = ("lowers", "penalises", "modifies", "raises")


@dataclass
class PointList:
    lead: Block
    items: list[Parsed]
    # A scale gives a document its own points. Any other list adds to those.
    is_scale: bool
    basis: str
    named: dict[Block, Match] = field(default_factory=dict)


def read_lists(draft: Draft, layout: Layout) -> list[PointList]:
    lists: list[PointList] = []
    for lead, items in layout.points.items():
        is_later = any(other.is_scale for other in lists)
        is_signed = all(sign_of(part["worth"]) for _, part in items)
        basis = next((part["label"].text for part in layout.led(lead, "basis")), "")
        is_scale = not layout.led(lead, *_EXTRAS) and not (is_signed and (is_later or not basis))
        lists.append(points := PointList(lead, items, is_scale, basis))
        for block, part in items:
            with draft.reading():
                _name(draft, points, block, part)
        new = [(block, part) for block, part in items if block not in points.named]
        with draft.reading():
            _refuse_unsigned(layout, points, is_later and bool(new))
            if new and is_scale and len(items) > 1 and not _is_defined(draft, points):
                if _is_one_of(layout, points):
                    _define_scale(draft, layout, points)
                    continue
                draft.assume(lead.line, "A document earns every item of this list that it fits.")
            flags: dict[str, str] = {}
            for block, part in new:
                label, meaning = part["name"].text, _meaning(part)
                refuse_word("remainder", label, block.line, "no_value")
                described = f"{label} ({meaning})" if meaning else label
                if described not in flags:
                    flags[described] = draft.define(label, described, {}, block.line).name
                points.named[block] = (Is(flags[described]),)
    return lists


def _meaning(item: Part) -> str:
    return " ".join(
        [*(p.text[1:-1] for p in item.parts("aside")), *(p.text for p in item.parts("meaning"))]
    )


def _name(draft: Draft, points: PointList, block: Block, item: Part) -> None:
    """Finds the defined values that an item names. An extra with a meaning is a flag of its own."""
    name, line = item["name"].text, block.line
    refuse_word("qualifying", _meaning(item), line, "meaning")
    found = find_names(draft, name, line)
    nouns = points.is_scale and all(draft.terms[term].values for term in terms_of(found.match))
    is_whole = len(found.others + found.repeated) <= nouns and not (found.doubt and " " in name)
    if found.match and is_whole and (points.is_scale or not _meaning(item)):
        # The list's lead may say which of two fields is meant.
        placed = f"{name} ({points.basis or points.lead.text.rstrip(':')})"
        is_placed = found.doubt and not find_names(draft, placed, line).others
        match = by_names(draft, placed if is_placed else name, line, "each") or ()
        if any(isinstance(clause, Is) for clause in match):
            points.named[block] = match
            return
    refuse_word("setting", name, line, "setting")
    refuse_word("repeating", name, line, "per_document")
    refuse_unaskable(name, line, is_told=True)


def _is_defined(draft: Draft, points: PointList) -> bool:
    """Whether the list scores a defined field, whatever else it has."""
    named = [c for match in points.named.values() for c in match if isinstance(c, Is)]
    facts = {(clause.term, value) for clause in named for value in clause.values}
    return 2 * len(named) > len(points.items) or any(
        all((term, v) in facts or is_blank(v) for v in draft.terms[term].values)
        for term, _ in facts
    )


def _is_one_of(layout: Layout, points: PointList) -> bool:
    """Each line gives its points, unless the list says that its items exclude each other."""
    lead, names = points.lead, [part["name"].text.lower() for _, part in points.items]
    has_rest = any(
        # "Neutral" and "None" rule the others out, but "Complaint: 0 points" does not.
        (not figure(part["worth"]) and (is_blank(name) or parse("grade", name, whole=False)))
        or find("remainder", name)
        or (name.startswith("no ") and set(stems(name)[1:]) <= content(lead.text))
        for name, (_, part) in zip(names, points.items, strict=True)
    )
    if says_one_of(layout, lead) or has_rest or are_grades(names):
        return True
    graded = [name.partition(" ")[2] for name in names if find("grade", name.split()[0])]
    # "Very late" may stand in place of "Late", and so may "Major pain" of "Minor pain".
    if len({*graded}) < len(graded) or any(a < b for a, b in permutations(map(content, names), 2)):
        raise refusal(points.items[0][0].line, "one_or_several")
    return False


def _define_scale(draft: Draft, layout: Layout, points: PointList) -> None:
    names, values, line = {}, {}, points.lead.line
    for block, part in points.items:
        own = part.parts("name") if points.lead.column else part.parts("name", "aside")
        names[block] = " ".join(each.text for each in own)
        values[names[block]] = _meaning(part)
    if not any(is_blank(p["name"].text) and not figure(p["worth"]) for _, p in points.items):
        values |= NONE_OF_THESE
    is_taken = any(points.basis.casefold() in t.label.casefold() for t in draft.terms.values())
    label = ("" if is_taken else points.basis) or name_of(layout, points.lead) or "Outcome"
    term = draft.define(label, f"{label} (of several, the one that weighs most)", values, line)
    several = 'To let it earn several, head the list "Extra points".'
    draft.assume(line, f"A document earns one item of this list, as {term.name}. {several}")
    points.named = {block: (Is(term.name, (name,), block.line),) for block, name in names.items()}


def _refuse_unsigned(layout: Layout, points: PointList, is_new_and_later: bool) -> None:
    """Under "Good signs" or "Penalties", 2 points may be added or taken off."""
    lead = points.lead
    is_known = (lead in layout.leads and not lead.column) or layout.led(lead, *_EXTRAS)
    unknown = [b for b in (lead, *lead.above) if b not in layout.leads and b.level != 1]
    if (
        (is_new_and_later and not is_known)
        or any(find("lowering", f"{block.column} {block.text}") for block in unknown)
        or layout.led(lead, "penalises")
        or (layout.led(lead, "lowers") and layout.led(lead, "raises"))
    ):
        for block, part in points.items:
            if not sign_of(part["worth"]) and figure(part["worth"]):
                raise refusal(block.line, "unsigned", show(figure(part["worth"])))
