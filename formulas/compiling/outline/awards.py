"""A points list becomes an enum and a sum; modifiers become flags."""

import re

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.definitions import name_of
from formulas.compiling.outline.draft import PolicyDraft
from formulas.compiling.outline.errors import OutlineError
from formulas.compiling.outline.points import PointsItem, PointsList
from formulas.compiling.outline.policy import Award, Is, Match, Term
from formulas.compiling.outline.scope import each_of, narrowed
from formulas.compiling.outline.words import NEGATIONS, bare, content, is_blank, split_aside

NONE_OF_THESE = "None of these"

_MODIFIERS = re.compile(
    r"\b(modif|bonus|additional|extra|adjust|aggravat|mitigat|on top|also|that appl|add-on)", re.I
)
_BY = re.compile(r"\b(?:based on|according to|depending on|by) (?:its |the |their )?([\w ]+)", re.I)
_GENERIC = re.compile(r"\b(points?|scor\w+|each|every)\b", re.I)


def read_awards(draft: PolicyDraft, lists: list[PointsList], scope: Match) -> tuple[Award, ...]:
    scales: list[Award] = []
    modifiers: list[tuple[PointsItem, Match]] = []
    only = scope
    for lead, entries in lists:
        own = each_of(draft, lead)
        if not scales:
            intro = [block for block in lead.heading.children if block.kind == "paragraph"]
            own = own or (each_of(draft, intro[0]) if intro else ())
            only = narrowed(scope, own)
        term, values = _scale(draft, lead, entries, follows_scale=bool(scales))
        for entry in entries:
            if term and entry in values:
                fact = (term.name, values[entry])
                scales.append(
                    Award(entry.label, fact, entry.points, narrowed(only, own), entry.line)
                )
            else:
                modifiers.append((entry, narrowed(only, own)))
    _refuse_repeats(scales)
    scored = _scored(draft, scales, modifiers[0][0].line) if modifiers else ()
    return (*scales, *(_modifier(draft, entry, only + scored) for entry, only in modifiers))


def _scale(
    draft: PolicyDraft, lead: Block, entries: list[PointsItem], *, follows_scale: bool
) -> tuple[Term | None, dict[PointsItem, str]]:
    """The enum that a list gives points by, with the entries that are its values."""
    heading = lead.heading.text if len(lead.heading.children) <= 2 else ""
    mixed = re.search(r"\b(and|&)\b", heading)
    if _MODIFIERS.search(lead.text if mixed else f"{heading} {lead.text}") and (
        follows_scale or not _BY.search(lead.text)
    ):
        return None, {}
    unsigned = [entry for entry in entries if not (entry.is_signed and entry.points > 0)]
    if defined := _defined(draft, lead, entries):
        return defined
    all_signed = all(entry.is_signed for entry in entries)
    if len(entries) == 1 or (follows_scale and all_signed and not _BY.search(lead.text)):
        return None, {}
    if (
        not all(entry.points >= 0 and not entry.is_signed for entry in unsigned)
        or len(unsigned) < 2
        or (any(entry.points == 0 for entry in unsigned) and len(unsigned) < 3)
    ):
        unsigned = entries
    values = {entry.label: entry.meaning or entry.label for entry in unsigned}
    if not any(is_blank(entry.label) and not entry.points for entry in unsigned):
        values[NONE_OF_THESE] = "None of the other values applies"
    term = draft.add_term(_scale_name(draft, lead), lead.text.rstrip(":"), values, lead.line)
    draft.assume(lead.line, f"A document earns the points of one item of this list ({term.name}).")
    return term, {entry: entry.label for entry in unsigned}


def _scale_name(draft: PolicyDraft, lead: Block) -> str:
    by = _BY.search(f"{lead.text}. {lead.heading.text}")
    name = by[1] if by else name_of(lead)[0]
    taken = any(content(name) <= content(term.label) for term in draft.terms_near(name))
    return "Outcome" if taken or _GENERIC.search(name) else name


def _defined(
    draft: PolicyDraft, lead: Block, entries: list[PointsItem]
) -> tuple[Term, dict[PointsItem, str]] | None:
    """The defined term whose values the list repeats. Any other item must be a signed modifier."""
    about = content(f"{lead.heading.text} {lead.text}")
    labels = {entry: content(bare(entry.label)) for entry in entries}
    fits = []
    for term in draft.terms_near(" ".join(entry.label for entry in entries)):
        words = {value: content(bare(value)) for value in term.values}
        values = {e: value for e, label in labels.items() if (value := _same(label, words))}
        others = [entry for entry in entries if entry not in values]
        distinct = len(set(values.values())) == len(values)
        if values and distinct and (not others or (len(values) > 1 and _modify(others, values))):
            fits.append((len(values), len(about & content(term.label)), term, values))
    return max(fits, key=lambda fit: fit[:2])[2:] if fits else None


def _modify(others: list[PointsItem], values: dict[PointsItem, str]) -> bool:
    return all(e.is_signed for e in others) and not any(e.is_signed for e in values)


def _same(label: set[str], values: dict[str, set[str]]) -> str | None:
    """The one value that differs from the label by at most a word, as "Mild" and "Mild case" do."""
    for most in (0, 1):
        close = [
            value
            for value, words in values.items()
            if words & label and len(words ^ label) <= most and not (words ^ label) & NEGATIONS
        ]
        if len(close) == 1:
            return close[0]
    return None


def _refuse_repeats(scales: list[Award]) -> None:
    seen: dict[object, int] = {}
    for award in scales:
        rows = frozenset((test.term, test.values, test.negated) for test in award.only)
        first = seen.setdefault((award.fact, rows), award.line)
        if first != award.line:
            raise OutlineError(award.line, f'"{award.label}" already has points, on line {first}.')


def _scored(draft: PolicyDraft, scales: list[Award], line: int) -> Match:
    """Modifiers modify something: the row must have one of the values that the list scores."""
    names = {award.fact[0] for award in scales}
    if len(names) != 1:
        return ()
    [name] = names
    draft.assume(line, f"A modifier counts once a document, and only if its {name} has points.")
    return (Is(name, tuple(dict.fromkeys(award.fact[1] for award in scales)), line),)


def _modifier(draft: PolicyDraft, entry: PointsItem, only: Match) -> Award:
    label = split_aside(entry.label)[0] or entry.label
    description = ": ".join(filter(None, (entry.label, entry.meaning)))
    term = draft.add_term(label, description, {}, entry.line)
    return Award(label, (term.name, True), entry.points, only, entry.line)
