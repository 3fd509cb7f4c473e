"""Made-up rows that meet a rule, and their neighbours, which differ in one thing that it asks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from formulas.compiling.agenda_check.pairing import Pairing, allowed
from formulas.compiling.agenda_check.probe_runner import EXCLUDED, Claim
from formulas.compiling.policy import Clause, Is, Match, Policy, Row, Value, matches
from formulas.compiling.policy.variations import variations

Item = TypeVar("Item")


def spread(items: Sequence[Item], most: int = 12) -> list[Item]:
    """All the items or, of many, a sample from end to end: every probe runs the whole seed."""
    if len(items) <= most:
        return list(items)
    return [items[place * (len(items) - 1) // (most - 1)] for place in range(most)]


def meeting(pairing: Pairing, match: Match, facts: Mapping[str, Value] = {}) -> Row:
    """A row that counts and passes `match`, with paired values where there is a choice."""
    policy = pairing.policy
    match = (*policy.scope, *match, *(Is(term, (value,)) for term, value in facts.items()))
    plain = [test for test in match if isinstance(test, Is)]
    chosen: dict[str, Value] = {}
    for term, first in {test.term: test for test in plain}.items():
        values = allowed(policy, first)
        for test in (test for test in plain if test.term == term):
            values = [value for value in values if (value in test.values) != test.negated]
        if values:
            chosen[term] = next((v for v in values if pairing.knows((term, v))), values[0])
    row = Row({**chosen, **facts})
    rest = tuple(clause for clause in match if not isinstance(clause, Is))
    return next((each for each in variations(policy, row, rest) if matches(match, each)), row)


def neighbours(pairing: Pairing, row: Row, match: Match) -> Iterator[tuple[Clause, Row]]:
    """Each with a clause that it fails or, if there is none, with the one that was varied."""
    clauses = dict.fromkeys(match + pairing.policy.scope)
    for clause in clauses:
        if isinstance(clause, Is) and (values := pairing.policy.terms[clause.term].values):
            # Both sides are sampled, so that a long scale doesn't hide its one value of no points.
            sides = ([v for v in values if (v in clause.values) == side] for side in (False, True))
            near = [Row({**row.facts, clause.term: v}, row.age) for s in sides for v in spread(s)]
        else:
            near = list(variations(pairing.policy, row, (clause,))) * pairing.can_tell(clause)
        for each in near:
            if each != row and all(map(pairing.knows, each.facts.items() - row.facts.items())):
                yield next((c for c in (clause, *clauses) if not c.holds(each)), clause), each


def exclusion(policy: Policy, clause: Clause) -> Claim:
    """The claim that a row which fails this clause is left out."""
    if not isinstance(clause, Is):
        return Claim(clause, f"The agenda (line {clause.line}) leaves some rows out.", EXCLUDED)
    label = policy.terms[clause.term].label
    values = " or ".join(label if value is True else str(value) for value in clause.values)
    verb = "leaves out" if clause.negated else "counts only"
    said = f'The agenda (line {clause.line}) {verb} rows that are "{values}".'
    return Claim(clause.term, said, EXCLUDED)
