"""The shipped table of terms, and limits read from it with no database."""

from routines.constraints.member_limits import MemberLimits
from routines.constraints.queries import as_term
from routines.constraints.reading import read_constraint
from routines.constraints.shipped import terms_v1
from routines.constraints.standing import Standing
from routines.constraints.table import Table

TABLE = Table(map(as_term, terms_v1()))


def standing(words):
    """`words` are "key: value", or a value alone."""
    key, value = words.split(": ", 1) if ": " in words else ("constraint", words)
    return Standing(1, key, value, read_constraint(key, value, TABLE))


def limits_of(*constraints):
    return MemberLimits(tuple(standing(words).constraint for words in constraints), TABLE)
