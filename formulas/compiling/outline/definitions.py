"""Lists of bold values become enums, and a value that stands alone becomes a flag."""

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import OutlineError, refuse_word
from formulas.compiling.outline.layout import Layout
from formulas.compiling.policy.words import bare

_LONGEST_NAME = 5


def read_definitions(draft: Draft, layout: Layout) -> None:
    for lead, entries in layout.definitions.items():
        values: dict[str, str] = {}
        for block, value, meaning in entries:
            with draft.reading():
                if value.casefold() in map(str.casefold, values):
                    raise OutlineError(block.line, f'"{value}" is defined twice in one list.')
                values[value] = meaning
                refuse_word("effect", f"{value}: {meaning}", block.line, "meaning")
        # "**None**: nothing is wrong" may stand beside "**Minor** (1 point): …".
        if lead in layout.points and layout.lead(lead) != "flags_lead":
            scored = layout.points[lead]
            values |= {
                p["name"].text: " ".join(m.text for m in p.parts("meaning")) for _, p in scored
            }
        with draft.reading():
            if len(values) == 1 or layout.lead(lead) == "flags_lead":
                for value, meaning in values.items():
                    draft.define(value, f"{value} ({meaning})" if meaning else value, {}, lead.line)
            else:
                draft.define(
                    name_of(layout, lead) or "Category", lead.text.rstrip(":"), values, lead.line
                )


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
