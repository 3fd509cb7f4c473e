"""The fields of a policy: their names, their order, and what the reading model is told."""

from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import count

from formulas.compiling.policy.parts import Policy, Term, terms_of
from formulas.compiling.policy.words import identifier

# Names that a seed computes, that every row has, or that SQL would take for its own words.
_RESERVED = """
SCORE VERDICT N_INCIDENTS BASE_POINTS MODIFIER_POINTS AGE_YEARS REVIEW_DATE CONTEXT NONE
CASE WHEN THEN ELSE END AND OR NOT IN IS NULL TRUE FALSE LIKE BETWEEN SELECT FROM WHERE GROUP ORDER
BY HAVING LIMIT OFFSET JOIN ON AS ALL ANY SOME EXISTS VALUES TABLE SET WITH UNION EXCEPT DISTINCT
INTERVAL DATE TIME UPDATE DELETE INSERT CREATE DROP RETURN WINDOW LEFT RIGHT CROSS FULL INNER OUTER
INTO USING FOR IF LOCK GRANT ROLLBACK FETCH
"""


def add_term(
    terms: dict[str, Term], label: str, description: str, values: Mapping[str, str], line: int = 0
) -> Term:
    """Adds an enum with these values and their meanings or, with no values, a flag."""
    name = identifier(label)
    if name in _RESERVED.split():
        name = f"{name}_TYPE" if values else f"IS_{name}"
    name = unused_name(name, terms)
    terms[name] = Term(name, label, description, values, line)
    return terms[name]


def unused_name(name: str, taken: Container[str]) -> str:
    tries = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in tries if each not in taken)


def with_guidance(policy: Policy, guidance: str) -> Policy:
    """The terms that decide something come first, and the first of them carries the guidance."""
    used = terms_of(policy.clauses()) | {award.fact[0] for award in policy.awards}
    terms = sorted(policy.terms.values(), key=lambda term: (term.name not in used, term.line))
    if terms and guidance:
        terms[0] = replace(terms[0], description=f"{terms[0].description}. Background: {guidance}")
    return replace(policy, terms={term.name: term for term in terms})
