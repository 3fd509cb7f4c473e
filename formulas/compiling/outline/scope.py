"""Which documents count."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product

from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import NotAnOutline
from formulas.compiling.outline.layout import Layout
from formulas.compiling.outline.policy import (
    Aged,
    Is,
    Match,
    Policy,
    Row,
    Value,
    any_of,
    leaves,
    matches,
    negation,
    terms_of,
)
from formulas.compiling.outline.rows import read_rows
from formulas.compiling.outline.syntax import Part, parse

# How far to either side of an age to try: two days, as years have no fixed length.
MARGIN = Fraction(2, 365)
# A month may fairly be taken as 30 days.
_LEEWAY = Fraction(3, 200)
_MOST_VARIATIONS = 200


def read_scope(draft: Draft, layout: Layout) -> Match:
    rules = [(block, part) for block, part in layout.statements if part.rule in ("only", "ignore")]
    rules += [(block, parse("ignore", f"Ignore {block.text}")) for block in layout.ignored]
    scope: Match = ()
    for block, part in rules:
        with draft.reading():
            if not part:
                raise NotAnOutline(
                    block.line, 'Name only the documents here, as in "- Staff notes".'
                )
            if any(
                lead.rule == "points_lead" and lead.part("lowers", "modifies", "raises")
                for lead in (layout.leads[b] for b in block.above if b in layout.leads)
            ):
                raise NotAnOutline(
                    block.line, "This rule would apply to every list. Move it above them."
                )
            scope += _rule(draft, part, block.line)
    return tuple(dict.fromkeys(scope))


def _rule(draft: Draft, rule: Part, line: int) -> Match:
    match = read_rows(draft, rule["rows"], line, "scope")
    exception = rule.part("exception")
    spared = read_rows(draft, exception["rows"], line, "scope") if exception else ()
    if not match or (exception and not spared):
        raise NotAnOutline(
            line, 'Name the documents by a defined value, as in "Ignore staff notes".'
        )
    if rule.rule == "ignore":
        return negation(match + (negation(spared, line) if spared else ()), line)
    # An undated document is not known to be too old.
    match = tuple(
        negation((Aged(c.span.outside[0], line),), line)[0]
        if isinstance(c, Aged) and c.span.low is None
        else c
        for c in match
    )
    if not exception:
        return match
    if exception.part("except") or terms_of(match) & terms_of(spared):
        cause = (
            'The exception may let documents in or keep them out. Write "Only X or Y notes '
            'count", or add "Ignore Y notes".'
        )
        raise NotAnOutline(line, cause)
    draft.assume(line, f"Any other document also counts if {exception['rows'].text}.")
    return any_of([match, spared], line)


def variations(policy: Policy, row: Row, match: Match) -> Iterator[Row]:
    """The row with each mix of the values and ages that `match` tells apart."""
    tests = [leaf for leaf in leaves(match) if isinstance(leaf, Is)]
    choices: dict[str, list[Value]] = {}
    for term in dict.fromkeys(test.term for test in tests):
        kinds: dict[object, Value] = {}
        for value in (
            *filter(None, [row.facts.get(term)]),
            *(policy.terms[term].values or (False, True)),
        ):
            kinds.setdefault(tuple(value in t.values for t in tests if t.term == term), value)
        choices[term] = list(kinds.values())
    ends = [end for leaf in leaves(match) if isinstance(leaf, Aged) for end in leaf.span.ends]
    ages = [row.age, *(end + side * (MARGIN + end * _LEEWAY) for end in ends for side in (-1, 1))]
    mixes = product(*choices.values(), [age for age in ages if age >= 0])
    for *values, age in islice(mixes, _MOST_VARIATIONS):
        facts = {**row.facts, **dict(zip(choices, values, strict=True))}
        yield Row({term: value for term, value in facts.items() if value is not False}, age)


def meeting(policy: Policy, row: Row, varied: Match, match: Match) -> Row | None:
    """The first of the row's variations that passes `match`."""
    return next((each for each in variations(policy, row, varied) if matches(match, each)), None)


def refuse_unreachable(policy: Policy) -> None:
    """A rule about documents that are all ignored can't be what was meant."""
    wanted = [(policy.scope, policy.scope[-1].line)] if policy.scope else []
    wanted += [(test.match + policy.scope, test.line) for test in policy.counts()]
    for match, line in wanted:
        tries = list(variations(policy, Row({}), match))
        if len(tries) < _MOST_VARIATIONS and not any(matches(match, row) for row in tries):
            cause = (
                'No document that counts can fit this line. Add an "unless …" to the rule that '
                "ignores them, or remove one of the two."
            )
            raise NotAnOutline(line, cause)
