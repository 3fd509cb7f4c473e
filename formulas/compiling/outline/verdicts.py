"""Finds the lines that give verdicts, and reads them into rules."""

import re
from dataclasses import dataclass

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.conditions import Ways, read_conditions, read_item
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import OutlineError, refusal
from formulas.compiling.outline.syntax import Part, find, parse
from formulas.compiling.policy import PolicyVerdict

_LONGEST_LABEL = 5


@dataclass(frozen=True)
class VerdictLine:
    block: Block
    label: str
    # None for a heading that stands above its conditions.
    part: Part | None = None

    @property
    def is_sure(self) -> bool:
        """Whether nothing but a verdict looks like this. "**Large**: 3 rooms" may be a value."""
        if not self.part:
            return False
        if self.part.part("default"):
            return not re.search(r": (anything|everything) else", self.part.words)
        tests = self.part.within("score_test")
        is_ruled = "**" in self.part.words and (
            self.part.part("when") or self.part.words[:3] == "if "
        )
        return bool(
            is_ruled or any(not t.within("period") and t.part("score", "range") for t in tests)
        )


def label_of(part: Part) -> str:
    return part.text.strip("*\"' :,.")


def as_verdict(block: Block) -> VerdictLine | None:
    """A bold stretch is tried as the label first. Any other bold makes no difference."""
    marked = re.sub(r"([:,.])\*\*", r"**\1", block.marked)
    pieces = marked.split("**")
    texts = [
        f"{''.join(pieces[:n])}**{pieces[n]}**{''.join(pieces[n + 1 :])}"
        for n in range(1, len(pieces), 2)
    ]
    # In "10 or more is Urgent", the capital shows where the name begins.
    capital = re.sub(r"^(.+ (?:is|are|means)) ([A-Z][\w -]{0,30})\.?$", r"\1 **\2**", block.text)
    for text in [*texts[:4], block.text, capital]:
        if part := parse("verdict", text):
            written = (part.part("default") or part)["label"]
            label = label_of(written)
            is_plain = (
                "**" not in text
                and len(label.split()) <= _LONGEST_LABEL
                and not find("effect", label)
                and not parse("acting", label, whole=False)
                and not (text != capital and part.part("separator") and parse("verdict", capital))
            )
            is_test = (
                parse("range", label, whole=False)
                or parse("otherwise", label)
                or parse("bold_count", text)
                or (part.part("separator") and parse("aside_label", label))
            )
            if label and not is_test and (is_plain or written.words.startswith("**")):
                return VerdictLine(block, label, part)
    return None


def read_verdicts(
    draft: Draft, lines: list[VerdictLine]
) -> tuple[list[PolicyVerdict], PolicyVerdict | None]:
    verdicts: list[PolicyVerdict] = []
    default: PolicyVerdict | None = None
    spellings: dict[str, str] = {}
    for each in lines:
        label, line = spellings.setdefault(each.label.casefold(), each.label), each.block.line
        with draft.reading():
            if not _is_default(each):
                _check_precedence(each, [*spellings][:-1] if label == each.label else [*spellings])
                verdicts.append(PolicyVerdict(label, tuple(_ways(draft, each)), line))
            elif default and default.label != label:
                raise OutlineError(
                    line, f'"{default.label}" and "{label}" both claim every other case.'
                )
            else:
                default = PolicyVerdict(label, (), line)
    return verdicts, default


def illustrations(each: VerdictLine) -> list[tuple[int, str]]:
    """What follows "otherwise, especially when" shows cases of the default, and is no rule."""
    if not (each.part and (found := each.part.within("illustrated"))):
        return []
    own = [(each.block.line, found[0].text.lstrip(", "))] * (not each.block.children)
    return own + [(block.line, block.text) for block in each.block.walk()]


def _is_default(each: VerdictLine) -> bool:
    if not each.part:
        cases = [parse("case", block.text) for block in each.block.children]
        return len(cases) == 1 and bool(cases[0] and cases[0].part("otherwise"))
    if each.part.part("default") and each.block.children and not illustrations(each):
        raise refusal(each.block.line, "otherwise")
    return bool(each.part.part("default"))


def _check_precedence(each: VerdictLine, earlier: list[str]) -> None:
    if each.part and (found := each.part.part("precedence")):
        named = re.split(r",? (?:and|or) |, ", re.split(r" do(?:es)? not ", found.text)[0])
        if unknown := [name for name in named if name.casefold() not in earlier]:
            raise refusal(each.block.line, "precedence", unknown[0])


def _ways(draft: Draft, each: VerdictLine) -> Ways:
    if each.part:
        return read_conditions(draft, each.part["conditions"], each.block)
    if not each.block.children:
        raise refusal(each.block.line, "no_list")
    if len(each.block.children) > 1:
        if len(each.block.items) < len(each.block.children):
            raise refusal(each.block.children[1].line, "joining")
        if any(re.search(r"^and\b|\band$", item.text, re.I) for item in each.block.items):
            raise refusal(each.block.line, "joining")
        draft.assume(each.block.line, "Any one of the listed conditions is enough.")
    return [way for block in each.block.children for way in read_item(draft, block)]
