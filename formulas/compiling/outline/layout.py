"""Sorts an outline's lines by the rule of the grammar that each one matches."""

import re
from dataclasses import dataclass, field

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.syntax import Part, parse
from formulas.compiling.outline.verdicts import VerdictLine, as_verdict

Parsed = tuple[Block, Part]

_LEADS = ("rules_lead", "terms_lead", "flags_lead", "age_lead", "ignore_lead", "points_lead")


@dataclass
class Layout:
    statements: list[Parsed] = field(default_factory=list)
    bands: list[Parsed] = field(default_factory=list)
    verdicts: list[VerdictLine] = field(default_factory=list)
    # Each list's items, by the block that leads into it.
    points: dict[Block, list[Parsed]] = field(default_factory=dict)
    definitions: dict[Block, list[tuple[Block, str, str]]] = field(default_factory=dict)
    # The items of a list that is headed "Ignore".
    ignored: list[Block] = field(default_factory=list)
    leads: dict[Block, Part] = field(default_factory=dict)
    # What is left is description, or is refused.
    rest: list[Block] = field(default_factory=list)

    def said(self, rule: str) -> list[Parsed]:
        return [(block, part) for block, part in self.statements if part.rule == rule]

    def lead(self, block: Block) -> str:
        return self.leads[block].rule if block in self.leads else ""

    def led(self, block: Block, *rules: str) -> list[Part]:
        """These parts of the leads that a block is, or stands under."""
        leads = (self.leads[each] for each in (block, *block.above) if each in self.leads)
        return [part for lead in leads for part in lead.parts(*rules)]

    def is_under(self, block: Block, *rules: str) -> bool:
        return any(self.lead(each) in rules for each in block.above)

    def sort(self, parent: Block) -> None:
        verdicts = self._verdicts(parent)
        for block in parent.children:
            if block.kind != "heading" and parse("declared", block.text, whole=False):
                self.rest += [block, *block.walk()]
            elif block.children and (lead := self._as_lead(block)):
                self.leads[block] = lead
                self.sort(block)
            elif (found := parse("statement", block.text)) and not (
                block in verdicts and "**" in block.marked
            ):
                self.statements.append((block, found.parts()[0]))
                if not found.part("keywords"):
                    self.sort(block)
            elif block in verdicts:
                self.verdicts.append(verdicts[block])
            elif block.kind == "heading" or not self._take(block, parent):
                self.rest.append(block)
                self.sort(block)

    def _as_lead(self, block: Block) -> Part | None:
        names = "verdicts?|when" + "|rating|result|label|status" * bool(block.column)
        if re.fullmatch(names, block.text, re.I) or block.column.lower() == "verdict":
            return parse("rules_lead", "verdict")
        return next(filter(None, (parse(rule, block.text) for rule in _LEADS)), None)

    def _take(self, block: Block, parent: Block) -> bool:
        if band := _as_band(block):
            self.bands.append((block, band))
        elif block.kind != "item" and not _is_bare_item(block):
            return False
        elif self.lead(parent) == "ignore_lead":
            self.ignored.append(block)
        elif points := self._as_points(block):
            self.points.setdefault(parent, []).append((block, points))
        elif entry := self._as_definition(block):
            self.definitions.setdefault(parent, []).append((block, *entry))
            return True
        else:
            return False
        if block.kind == "item":
            self.rest += block.walk()
        else:
            self.sort(block)
        return True

    def _as_points(self, block: Block) -> Part | None:
        found = parse("points", block.text)
        # "Small (4-6): 4 - 6 people" and "Level 2" give no points.
        if found and not found["worth"].within("unit"):
            is_plain = found.part("separator") and not found.part("meaning")
            return found if is_plain or found["worth"].words[0] in "+-" else None
        return found

    def _as_definition(self, block: Block) -> tuple[str, str] | None:
        if (
            self.is_under(block, "rules_lead")
            or sum("**" in item.marked for item in block.items) > 1
        ):
            return None
        found = re.fullmatch(
            r"\*\*(.*?\w.*?)\*\*(?: ?[-:=,.]|$|(?<=:\*\*)| (?=\()) ?(.*)", block.marked
        )
        if not found and self.is_under(block, "terms_lead", "flags_lead"):
            found = re.fullmatch(r"([^:]{1,40}?)(?::| -) (.+)", block.text)
        if not found:
            return None
        meaning = " ".join([found[2].replace("**", ""), *(each.text for each in block.walk())])
        return found[1].strip(" :.,"), meaning.strip()

    def _verdicts(self, parent: Block) -> dict[Block, VerdictLine]:
        """The children that are verdicts. One that is surely so speaks for those of its kind."""
        nearest = next(filter(None, map(self.lead, (parent, *parent.above))), "")
        is_ruled = nearest == "rules_lead"
        found = {}
        for block in parent.children:
            if block.kind == "heading":
                is_section = any(v and v.is_sure for v in map(as_verdict, block.children))
                verdict = (
                    VerdictLine(block, block.text.rstrip(":"))
                    if is_ruled and not is_section
                    else None
                )
            else:
                is_free = not block.column and (is_ruled or not self._as_points(block))
                verdict = as_verdict(block) if is_free else None
            # Among points, "Rude: 2-4 points" is no verdict.
            if verdict and verdict.part and verdict.part.part("separator") and block.kind == "item":
                is_extra = parent.kind == "sentence" and self.lead(parent) == "points_lead"
                if not is_ruled and (is_extra or any(map(self._as_points, parent.items))):
                    continue
            if verdict and not _as_band(block) and not (block.children and self._as_lead(block)):
                found[block] = verdict
        sure = {block.kind for block, verdict in found.items() if verdict.is_sure}
        # Among definitions, "**Short**: under 15" and "**Mild** if it fades" give no verdict.
        if nearest == "terms_lead" and not any(
            re.search(r"\b(score|otherwise)\b", b.text, re.I) for b in found
        ):
            return {}
        return {
            block: verdict
            for block, verdict in found.items()
            if (is_ruled or block.kind in sure) and (verdict.part or not sure)
            if verdict.is_sure or _is_named(verdict)
        }


def _is_bare_item(block: Block) -> bool:
    """ "Pain: 2 points" needs no bullet."""
    found = parse("points", block.text)
    is_short = found and found.part("separator") and not found.part("meaning")
    return bool(
        found and is_short and re.search(r"point|^[+-]", found["worth"].words) and not block.column
    )


def _as_band(block: Block) -> Part | None:
    band = parse("band", block.text)
    return band if band and (band.within("period") or band.part("older")) else None


def _is_named(verdict: VerdictLine) -> bool:
    """A line such as "Note: notes are short" is no verdict, though it stands among them."""
    part, block = verdict.part, verdict.block
    if not part or "**" in block.marked or part.within("quantity") or part.within("times"):
        return True
    return block.kind == "item" and bool(block.items or part.part("when", "default"))
