"""Lists of bold values become enum terms."""

import re

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.draft import PolicyDraft
from formulas.compiling.outline.errors import OutlineError
from formulas.compiling.outline.words import bare

GLOSSARY = re.compile(r"\b(definitions?|terms|glossary|vocabulary|fields)\b", re.I)
_LONGEST_NAME = 5


def read_definitions(draft: PolicyDraft) -> None:
    for lead, items in draft.lists():
        entries = [(item, entry) for item in items if (entry := _entry(item))]
        if len(entries) < 2:
            continue
        values: dict[str, str] = {}
        seen: set[str] = set()
        for item, (value, meaning) in entries:
            if value.casefold() in seen:
                raise OutlineError(item.line, f'"{value}" is defined twice in one list.')
            seen.add(value.casefold())
            values[value] = " ".join([meaning, *(part.text for part in item.walk())]).strip()
            draft.used.update((item, *item.walk()))
        label, description = name_of(lead)
        draft.add_term(label, description, values, lead.line)
        draft.take_lead(lead)


def name_of(lead: Block) -> tuple[str, str]:
    """What to call the list that `lead` introduces, and how to describe it."""
    heading, text = lead.heading, lead.text.rstrip(":")
    if lead.kind == "heading":
        return text or "Category", text
    if lead.bold and text.startswith(lead.bold[0]):
        return lead.bold[0], text
    lists = sum(bool(child.items) for child in heading.children) + bool(heading.items)
    is_name = len(bare(text).split()) <= _LONGEST_NAME and (
        lead.kind == "item" or lead.text.endswith((":", ")"))
    )
    owns_heading = heading.headings and lists <= 1 and not GLOSSARY.search(heading.text)
    if owns_heading or not (is_name or lists > 1):
        return heading.text or "Category", text
    return bare(text), text


def _entry(item: Block) -> tuple[str, str] | None:
    if sum(bool(child.bold) for child in item.items) > 1:
        return None
    if item.bold and item.bold[0] and item.text.startswith(item.bold[0]):
        return item.bold[0], item.text.removeprefix(item.bold[0]).lstrip(" :-.,=")
    unmarked = re.fullmatch(r"([^:]{1,40}?)(?::| -) (.+)", item.text)
    if unmarked and GLOSSARY.search(item.headings):
        return unmarked[1], unmarked[2]
    return None
