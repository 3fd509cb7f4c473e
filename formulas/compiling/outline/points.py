"""Lists of points, and sentences that add or subtract some."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from formulas.compiling.outline.amounts import figure
from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.definitions import name_of, refuse_rule_in
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import NotAnOutline, OutlineError
from formulas.compiling.outline.layout import Layout, Parsed
from formulas.compiling.outline.naming import find_names
from formulas.compiling.outline.policy import Award, Is, Match, any_of, negation
from formulas.compiling.outline.rows import by_names, read_rows, refuse_unaskable
from formulas.compiling.outline.syntax import Part, find
from formulas.compiling.outline.words import is_blank

NONE_OF_THESE = "None of these"
_KINDS = ("lowers", "penalises", "modifies", "raises")


@dataclass
class _List:
    lead: Block
    items: list[Parsed]
    # The grammar's leads that it stands under, nearest first.
    leads: list[Part]
    is_scale: bool = False

    def has(self, *kinds: str) -> bool:
        return any(lead.part(*kinds) for lead in self.leads)


class Points:
    """Scales come first, as they may define values that other lines use."""

    def __init__(self, draft: Draft, layout: Layout) -> None:
        self._draft, self._layout = draft, layout
        self._lists = [
            _List(lead, items, self._leads(lead)) for lead, items in layout.points.items()
        ]
        self._named: dict[Block, Match] = {}
        self._each: dict[Block, Match] = {}
        for each in self._lists:
            is_later = any(other.is_scale for other in self._lists)
            is_signed = all(_sign(part["worth"]) for _, part in each.items)
            each.is_scale = not each.has(*_KINDS) and not (is_later and is_signed)
            with draft.reading():
                self._define(each, is_later)

    def _leads(self, block: Block) -> list[Part]:
        above = (block, *block.above)
        return [self._layout.leads[b] for b in above if self._layout.lead(b) == "points_lead"]

    def _define(self, points: _List, is_later: bool) -> None:
        draft, lead = self._draft, points.lead
        meanings = {}
        for block, part in points.items:
            meanings[block] = " ".join(p.text for p in part.parts("aside", "meaning"))
            if (points.is_scale or not meanings[block]) and (
                match := self._values(points, part, block)
            ):
                self._named[block] = match
            with draft.reading():
                refuse_rule_in(meanings[block], block.line)
                if block not in self._named:
                    _refuse_counted(part["name"].text, block.line)
        new = [(block, part) for block, part in points.items if block not in self._named]
        self._refuse_unsigned(points, is_later and bool(new))
        if new and points.is_scale and len(points.items) > 1 and not self._is_defined(points):
            values = {}
            for block, part in points.items:
                aside = part.part("aside")
                value = (
                    f"{part['name'].text} {aside.text}"
                    if aside and lead.column == ""
                    else part["name"].text
                )
                values[block] = (value, meanings[block] if not aside or lead.column else "")
            basis = _basis(points)
            is_taken = any(
                basis.casefold() in term.label.casefold() for term in draft.terms.values()
            )
            label = name_of(self._layout, lead) if not basis or is_taken else basis
            choices = dict(values.values())
            if not any(
                is_blank(p["name"].text) and not self._worth(p["worth"], b) for b, p in points.items
            ):
                choices[NONE_OF_THESE] = "None of the other values applies"
            term = draft.define(label or "Outcome", label or "Outcome", choices, lead.line)
            draft.assume(
                lead.line, f"A document earns the points of one item of this list ({term.name})."
            )
            self._named |= {
                b: (Is(term.name, (value,), b.line),) for b, (value, _) in values.items()
            }
            return
        for block, part in new:
            label, meaning = part["name"].text, meanings[block].removeprefix("(").removesuffix(")")
            term = draft.define(label, f"{label} ({meaning})" if meaning else label, {}, block.line)
            self._named[block] = (Is(term.name, line=block.line),)

    def _values(self, points: _List, item: Part, block: Block) -> Match | None:
        """The defined values that an item names. Its lead may say which field they belong to."""
        name = item["name"].text
        found = find_names(self._draft, name, block.line)
        extra = len(found.others + found.repeated)
        if not found.match or extra > points.is_scale or (found.doubt and " " in name):
            return None
        if found.doubt:
            name = f"{name} ({_basis(points) or points.lead.text.rstrip(':')})"
            if find_names(self._draft, name, block.line).others:
                name = item["name"].text
        return by_names(self._draft, name, block.line, "one")

    def _is_defined(self, points: _List) -> bool:
        """Whether the list scores a defined field, whatever else it has."""
        named = [c for b, _ in points.items for c in self._named.get(b, ()) if isinstance(c, Is)]
        facts = {(clause.term, value) for clause in named for value in clause.values}
        return 2 * len(named) > len(points.items) or any(
            all((term, v) in facts or is_blank(v) for v in self._draft.terms[term].values)
            for term, _ in facts
        )

    def _refuse_unsigned(self, points: _List, is_doubtful: bool) -> None:
        """Under "Good signs" or "Penalties", 2 points may be added or taken off."""
        lead = points.lead
        is_known = self._layout.lead(lead) == "points_lead" and not lead.column
        is_doubtful = is_doubtful and not is_known and not points.has(*_KINDS)
        unknown = [b for b in (lead, *lead.above) if b not in self._layout.leads and b.level != 1]
        is_doubtful |= any(find("lowering", f"{b.column} {b.text}") for b in unknown)
        is_doubtful |= points.has("penalises") or (points.has("lowers") and points.has("raises"))
        for block, part in points.items if is_doubtful else ():
            if (
                not _sign(part["worth"])
                and part["worth"].within("number")
                and figure(part["worth"])
            ):
                n = part["worth"].within("number")[0].text
                cause = (
                    f'Are these points added or taken off? Write "+{n}" or "-{n}" on each line '
                    "of this list."
                )
                raise NotAnOutline(block.line, cause)

    def awards(self) -> tuple[Award, ...]:
        draft, layout = self._draft, self._layout
        general: Match = ()
        for block, part in layout.said("total"):
            with draft.reading():
                general += read_rows(draft, part["rows"], block.line, "each")
        scales: list[Award] = []
        for each in self._lists:
            if each.is_scale:
                with draft.reading():
                    scales += self._listed(each, general + self._whose(each.lead))
        _refuse_overlaps(scales)
        wholes = [
            general + self._whose(each.lead) for each in self._lists if each.is_scale and scales
        ]
        general = tuple(c for c in wholes[0] if all(c in w for w in wholes)) if wholes else general
        awards = list(scales)
        for each in self._lists:
            if not each.is_scale:
                with draft.reading():
                    only = general + self._whose(each.lead) + self._base(each.lead, scales)
                    awards += self._listed(each, only)
        for block, part in layout.said("award"):
            with draft.reading():
                if re.search(
                    r"\b(any|ever|there|no|once)\b", part["rows"].words.split(" mention")[0]
                ):
                    cause = (
                        'Points are given for each document. Write "Add 2 points for each note '
                        'that mentions …".'
                    )
                    raise NotAnOutline(block.line, cause)
                is_each = re.search(
                    r"\b(each|every|per) ", part.words.removesuffix(part["rows"].words)
                )
                match = read_rows(draft, part["rows"], block.line, "one" if is_each else "other")
                only = general + self._whose(block) + self._base(block, scales)
                awards += self._awards(
                    part["rows"].text, match, self._worth(part, block), only, block
                )
                draft.assume(block.line, "These points are given for each document that fits.")
        return tuple(awards)

    def _whose(self, block: Block) -> Match:
        above = [b for b in (block, *block.above) if self._layout.lead(b) == "points_lead"]
        for lead in above:
            if lead not in self._each and (rows := self._layout.leads[lead].part("rows")):
                self._each[lead] = read_rows(self._draft, rows, lead.line, "each")
        return tuple(clause for lead in above for clause in self._each.get(lead, ()))

    def _base(self, block: Block, scales: list[Award]) -> Match:
        """A modifier modifies: it needs a value that has points."""
        if not scales or not any(lead.part("modifies") for lead in self._leads(block)):
            return ()
        self._draft.assume(
            block.line, "A modifier applies only to a document that has a scored value."
        )
        values: dict[str, dict[str | bool, None]] = {}
        for award in scales:
            values.setdefault(award.fact[0], {})[award.fact[1]] = None
        return any_of([(Is(term, tuple(v), block.line),) for term, v in values.items()], block.line)

    def _listed(self, points: _List, only: Match) -> list[Award]:
        awards = []
        for block, part in points.items:
            if match := self._named.get(block):
                if proviso := part.part("proviso"):
                    own = read_rows(self._draft, proviso["rows"], block.line)
                    match += negation(own, block.line) if proviso.part("unless") else own
                worth = self._worth(part["worth"], block)
                awards += self._awards(part["name"].text, match, worth, only, block)
        return awards

    def _worth(self, worth: Part, block: Block) -> Fraction:
        if not (amount := worth.part("amount")):
            return Fraction(0)
        leads = self._leads(block)
        is_deduction = any(e.part("lowers") for e in leads) and not any(
            e.part("raises") for e in leads
        )
        is_lowered = _sign(worth) < 0 or is_deduction
        is_raised = amount.words[0] == "+" or (
            worth.within("adds") and is_deduction and _sign(worth) > 0
        )
        if amount.within("period") or (is_lowered and is_raised):
            raise NotAnOutline(
                block.line,
                f'"{amount.text}" is unclear here. Write "Add 2 points if …" or "Subtract 2 '
                'points if …" under "Scoring".',
            )
        return abs(figure(amount)) * (-1 if is_lowered else 1)

    def _awards(
        self, label: str, match: Match, points: Fraction, only: Match, block: Block
    ) -> list[Award]:
        earning = [c for c in match if isinstance(c, Is) and not c.negated]
        if not earning:
            cause = (
                f'"{label}" names no one value that earns the points. Write a line for each '
                'value, such as "- Minor: 2 points".'
            )
            raise NotAnOutline(block.line, cause)
        first = next((c for c in earning if c.values == (True,)), earning[0])
        only = tuple(dict.fromkeys((*only, *(c for c in match if c is not first))))
        award = Award(label, ("", ""), points, only, block.line)
        return [replace(award, fact=(first.term, value)) for value in first.values]


def _basis(points: _List) -> str:
    return next((each["basis"]["label"].text for each in points.leads if each.part("basis")), "")


def _sign(worth: Part) -> int:
    """-1 or 1 if the line itself says which way its points go, and otherwise 0."""
    amount = " ".join(each.words for each in worth.parts("amount"))
    is_said = worth.rule == "worth" and re.search(
        r"^(reduces|lowers) |(off|deducted)\b", worth.words
    )
    if is_said or amount.startswith("-") or any(v.part("subtracts") for v in worth.parts("verb")):
        return -1
    return int(amount.startswith("+") or bool(worth.part("verb")))


def _refuse_counted(name: str, line: int) -> None:
    refuse_unaskable(name, line, is_told=True)
    if found := find("repeating", name):
        cause = (
            f'Points are given for one document at a time, so "{found.text}" can\'t be read. '
            "Count documents in a verdict's condition, or put the name in quotation marks."
        )
        raise NotAnOutline(line, cause)


def _refuse_overlaps(scales: list[Award]) -> None:
    seen: dict[object, list[Award]] = {}
    for award in scales:
        for other in seen.setdefault(award.fact, []):
            if other.only == award.only:
                raise OutlineError(
                    award.line, f'"{award.label}" already has points, on line {other.line}.'
                )
            if {*other.only} < {*award.only} or {*award.only} < {*other.only}:
                cause = (
                    f"A document could earn these points and those of line {other.line}. Write "
                    'the difference as "Add 2 points if …".'
                )
                raise NotAnOutline(award.line, cause)
        seen[award.fact].append(award)
