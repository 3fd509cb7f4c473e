"""Lists of bold values become enums, and a value that stands alone becomes a flag."""

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import OutlineError, refuse_word
from formulas.compiling.outline.layout import Layout
from formulas.compiling.outline.syntax import find, parse
from formulas.compiling.policy.words import bare, content, is_blank

_LONGEST_NAME = 5
NONE_OF_THESE = {"None of these": "None of the other values applies"}


def read_definitions(draft: Draft, layout: Layout) -> None:
    rules = [block for block, _ in layout.statements] + layout.ignored
    rules += [block for items in layout.points.values() for block, _ in items]
    rules += [block for each in layout.verdicts for block in (each.block, *each.block.walk())]
    said = [content(block.text) for block in rules]
    for lead, entries in layout.definitions.items():
        values: dict[str, str] = {}
        for block, value, meaning in entries:
            with draft.reading():
                if value.casefold() in map(str.casefold, values):
                    raise OutlineError(block.line, f'"{value}" is defined twice in one list.')
                refuse_word("effect", f"{value}: {meaning}", block.line, "meaning")
                if choices := _choices(value, meaning, [name for _, name, _ in entries], said):
                    draft.define(value, value, choices, block.line)
                else:
                    values[value] = meaning
        # "**None**: nothing is wrong" may stand beside "**Minor** (1 point): …".
        if lead in layout.points and layout.lead(lead) != "flags_lead":
            scored = layout.points[lead]
            values |= {
                p["name"].text: " ".join(m.text for m in p.parts("meaning")) for _, p in scored
            }
        are_flags = not layout.is_under(lead, "terms_lead") and _are_several(lead, [*values])
        with draft.reading():
            if len(values) < 2 or layout.lead(lead) == "flags_lead" or are_flags:
                for value, meaning in values.items():
                    draft.define(value, f"{value} ({meaning})" if meaning else value, {}, lead.line)
            else:
                draft.define(
                    name_of(layout, lead) or "Category", lead.text.rstrip(":"), values, lead.line
                )


def _choices(name: str, meaning: str, names: list[str], said: list[set[str]]) -> dict[str, str]:
    """ "**Severity**: minor or major" is a field if the rules use its choices, and not its name."""
    found = parse("choices", meaning)
    choices = [part.text.capitalize() for part in found.parts("choice")] if found else []

    def used(*phrases: str) -> int:
        return sum(any(set() < content(each) <= rule for rule in said) for each in phrases)

    # Beside values that the rules name, one word of a meaning may recur by chance.
    if used(name) or "Yes" in choices or used(*choices) <= bool(choices and used(*names)):
        return {}
    return dict.fromkeys(choices, "") | ({} if any(map(is_blank, choices)) else NONE_OF_THESE)


def _are_several(lead: Block, names: list[str]) -> bool:
    """Whether one document can have several values of a list. Grades exclude each other."""
    if any(name.lower().startswith("mention") for name in names):
        return True
    has_none = any(is_blank(name) and len(name.split()) < 3 for name in names)
    is_graded = has_none or sum(bool(find("grade", name)) for name in names) > 1
    return not is_graded and bool(find("several", f"{lead.column} {lead.text}"))


def name_of(layout: Layout, lead: Block) -> str:
    """What a list is called: by its table, by a short line above it, or by its heading."""
    heading, text = lead.heading, lead.text.rstrip(":")
    is_section = heading.level > 1 and heading not in layout.leads
    is_alone = sum(bool(child.items) for child in (heading, *heading.children)) <= 1
    if lead.column and lead in layout.definitions and not (is_section and is_alone):
        return lead.column
    if lead in layout.leads:
        return heading.text if is_section else ""
    if lead.marked.startswith("**"):
        return lead.marked.split("**")[1].rstrip(":")
    is_name = len(bare(text).split()) <= _LONGEST_NAME and not text.endswith(".")
    return heading.text if (is_section and is_alone) or (is_alone and not is_name) else bare(text)
