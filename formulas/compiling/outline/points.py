"""The points that lists and sentences give, and to which documents."""

import re
from dataclasses import replace

from formulas.compiling.outline.amounts import figure, sign_of
from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import OutlineError, refusal, refuse_word
from formulas.compiling.outline.layout import Layout
from formulas.compiling.outline.point_lists import read_lists
from formulas.compiling.outline.rows import read_rows
from formulas.compiling.outline.syntax import Part, find
from formulas.compiling.policy import Award, Is, Match, Value, any_of, negation
from formulas.compiling.policy.words import content


def read_awards(draft: Draft, layout: Layout) -> tuple[Award, ...]:
    lists = read_lists(draft, layout)
    # Whom each "For each…" is for. The sentence that sums the points up speaks for every list.
    whose: dict[Block, Match] = {}
    for block, part in [*layout.said("total"), *layout.leads.items()]:
        with draft.reading():
            if rows := part.part("rows"):
                whose[block] = read_rows(draft, rows, block.line, "each")
    summed = tuple(clause for block, _ in layout.said("total") for clause in whose.get(block, ()))

    def under(block: Block) -> Match:
        return tuple(c for lead in block.above if lead in layout.leads for c in whose.get(lead, ()))

    items = [(each, b, part) for each in lists for b, part in each.items if b in each.named]
    scales: list[Award] = []
    for each, block, part in items:
        with draft.reading():
            if each.is_scale:
                scales += _awards(
                    draft, layout, block, part, each.named[block], summed + under(block)
                )
    with draft.reading():
        _refuse_overlaps(scales)
    # Extra points go to the documents that every scale is for.
    filters = [under(block) for each, block, _ in items if each.is_scale] or [()]
    shared = summed + tuple(c for c in filters[0] if all(c in other for other in filters))
    extras = [(b, part, each.named[b]) for each, b, part in items if not each.is_scale]
    awards = [replace(a, is_base=draft.terms[a.fact[0]].line == a.line) for a in scales]
    stated: list[Award] = []
    for block, part, match in [*extras, *((b, part, ()) for b, part in layout.said("award"))]:
        with draft.reading():
            only = shared + under(block) + _base(draft, layout, block, scales)
            match = match or _fitting(draft, part, block.line)
            awards += (own := _awards(draft, layout, block, part, match, only))
            stated += own * bool(part.rule == "award" and _is_stated(part))
    for award in stated:
        for other in (other for other in scales + stated if other.line != award.line):
            is_value = not award.is_modifier and not other.is_modifier and other in scales
            if is_value or other.fact == award.fact or content(other.label) < content(award.label):
                draft.refusals.append(refusal(award.line, "overlap", other.line))
    return tuple(awards)


def _is_stated(sentence: Part) -> bool:
    """ "Is worth 3" may be meant in place of other points, and "add 3" can't be."""
    said = [part.words for part in sentence.parts("verb", "valued")]
    return any(re.match(r"give|award|score|earn|is|are|count|=", words) for words in said)


def _fitting(draft: Draft, sentence: Part, line: int) -> Match:
    rows = sentence["rows"]
    refuse_word("hedging", rows.text, line, "two_signs")
    if found := find("once", rows.words.split(" mention")[0]):
        raise refusal(line, "per_document", found.text)
    draft.assume(line, "These points are given for each document that fits.")
    is_each = re.search(r"\b(each|every|per|^an?) ", sentence.words.split(rows.words)[0])
    return read_rows(draft, rows, line, "one" if is_each else "other")


def _base(draft: Draft, layout: Layout, block: Block, scales: list[Award]) -> Match:
    """A modifier modifies: it needs a value that has points."""
    if not scales or not layout.led(block, "modifies"):
        return ()
    line = block.above[0].line
    draft.assume(line, "A modifier applies only to a document that has a scored value.")
    values: dict[str, dict[Value, None]] = {}
    for award in scales:
        values.setdefault(award.fact[0], {})[award.fact[1]] = None
    return any_of([(Is(term, tuple(v), line),) for term, v in values.items()], line)


def _awards(
    draft: Draft, layout: Layout, block: Block, part: Part, match: Match, only: Match
) -> list[Award]:
    line, label, worth = block.line, part.parts("name", "rows")[0].text, part.part("worth") or part
    earning = [clause for clause in match if isinstance(clause, Is) and not clause.negated]
    if not earning:
        raise refusal(line, "no_value", label)
    if proviso := part.part("proviso"):
        own = read_rows(draft, proviso["rows"], line)
        only += negation(own, line) if proviso.part("unless") else own
    is_deduction = layout.led(block, "lowers") and not layout.led(block, "raises")
    amount = worth.part("amount")
    if amount and (amount.within("period") or (is_deduction and sign_of(worth) > 0)):
        raise refusal(line, "two_signs", amount.text)
    points = abs(figure(amount or worth)) * (-1 if is_deduction or sign_of(worth) < 0 else 1)
    first = next((clause for clause in earning if clause.values == (True,)), earning[0])
    only = tuple(dict.fromkeys((*only, *(clause for clause in match if clause is not first))))
    return [Award(label, (first.term, value), points, only, line) for value in first.values]


def _refuse_overlaps(scales: list[Award]) -> None:
    seen: dict[object, list[Award]] = {}
    for award in scales:
        for other in seen.setdefault(award.fact, []):
            if other.only == award.only:
                cause = f'"{award.label}" already has points, on line {other.line}.'
                raise OutlineError(award.line, cause)
            if {*other.only} < {*award.only} or {*award.only} < {*other.only}:
                raise refusal(award.line, "overlap", other.line)
        seen[award.fact].append(award)
