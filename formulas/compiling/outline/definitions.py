"""Lists of bold values become enums, and a value that stands alone becomes a flag."""

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import OutlineError, refuse_word
from formulas.compiling.outline.layout import Layout
from formulas.compiling.outline.syntax import find, parse
from formulas.compiling.policy.words import bare, content, is_blank, stems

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
        with draft.reading():
            if not _is_one_field(layout, lead, [*values], said):
                for value, meaning in values.items():
                    draft.define(value, f"{value} ({meaning})" if meaning else value, {}, lead.line)
            else:
                name = name_of(layout, lead)
                values = values if name else _with_none(values)
                draft.define(name or "Category", lead.text.rstrip(":"), values, lead.line)


def _choices(name: str, meaning: str, names: list[str], said: list[set[str]]) -> dict[str, str]:
    """ "**Severity**: minor or major" is a field, unless a rule uses its name without a choice."""
    found = parse("choices", meaning)
    choices = [part.text.capitalize() for part in found.parts("choice")] if found else []

    def used(*phrases: str) -> int:
        return sum(any(set() < content(each) <= rule for rule in said) for each in phrases)

    is_alone = any(content(name) <= rule and not rule & content(" ".join(choices)) for rule in said)
    # Beside values that the rules name, one word of a meaning may recur by chance.
    if is_alone or "Yes" in choices or used(*choices) <= bool(used(*{*names} - {name})):
        return {}
    return _with_none(dict.fromkeys(choices, ""))


def _with_none(values: dict[str, str]) -> dict[str, str]:
    return values if any(map(is_blank, values)) else values | NONE_OF_THESE


def says_one_of(layout: Layout, lead: Block) -> bool:
    """Whether a list's lead says that its items exclude each other."""
    is_scale = lead.level != 1 and find("scale", f"{lead.column} {lead.text}")
    return bool(is_scale or layout.led(lead, "basis"))


def are_grades(names: list[str]) -> bool:
    """ "Minor delay" and "Major delay" are grades, but "Low mood" and "High fee" are not."""
    graded = sum(bool(find("grade", name.partition(" ")[0])) for name in names)
    return graded > 1 and len({bare(name).lower().partition(" ")[2] for name in names}) == 1


def _is_one_field(layout: Layout, lead: Block, names: list[str], said: list[set[str]]) -> bool:
    """A list is an enum if it bears a field's name, or its values plainly exclude each other."""
    if len(names) < 2 or layout.lead(lead) == "flags_lead":
        return False
    is_term = layout.is_under(lead, "terms_lead")
    if not is_term and any(name.lower().startswith("mention") for name in names):
        return False
    label = name_of(layout, lead)
    # "Concerns" lists things, but "Guard rails" is a field if a rule says "guard rails missing".
    are_things = parse("plural", label) and not any(content(label) <= rule for rule in said)
    if label and not are_things and (is_term or not find("several", f"{lead.column} {lead.text}")):
        return True
    # "None" and "No delay" say that nothing applies, but "No-show" is a thing of its own.
    things = [name for name in names if not is_blank(name)]
    topic = content(" ".join([label, *things]))
    return (
        any(is_blank(name) and set(stems(name)[1:]) <= topic for name in names)
        or (are_grades(things) and all(find("grade", name) for name in things))
        or any(
            says_one_of(layout, scale) and sum(p["name"].text in names for _, p in items) > 1
            for scale, items in layout.points.items()
        )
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
