"""Rows on every side of what a policy asks of them."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product

from formulas.compiling.policy.parts import Aged, Is, Match, Policy, Row, Value, leaves

# How far to either side of an age to try: two days, as years have no fixed length.
MARGIN = Fraction(2, 365)
# A month may fairly be taken as 30 days.
_LEEWAY = Fraction(3, 200)
MOST_VARIATIONS = 200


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
    mixes = ((values, age) for values in product(*choices.values()) for age in ages if age >= 0)
    for values, age in islice(mixes, MOST_VARIATIONS):
        facts = {**row.facts, **dict(zip(choices, values, strict=True))}
        yield Row({term: value for term, value in facts.items() if value is not False}, age)
