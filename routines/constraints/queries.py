from collections.abc import Iterable
from functools import lru_cache

from holistic.accounts.models import Member
from memory.models import Fact
from routines.constraints import member_limits
from routines.constraints.check import Checker, Constraint
from routines.constraints.contents import read_contents
from routines.constraints.groups import Group
from routines.constraints.limits import Limits
from routines.constraints.table import HARD_EXERCISE, Kind, Table, Term
from routines.models import MemberConstraint, TermGroup


def active_groups() -> list[Group]:
    return [
        Group(
            name=row.name,
            named_by=tuple(row.named_by),
            terms=tuple(row.terms),
            exceptions=tuple(row.exceptions),
            tags=tuple(row.tags),
        )
        for row in TermGroup.objects.filter(is_active=True)
    ]


def checker_of(facts: Iterable[Fact]) -> Checker:
    return Checker([Constraint(f.key, f.value, str(f.pk)) for f in facts], active_groups())


def checker_for(member: Member, earlier: Checker | None = None) -> Checker:
    """For the member's constraints as they stand. `earlier` is reused if they have not changed."""
    facts = MemberConstraint.objects.filter(member=member).order_by("-stated_at", "-pk")
    constraints = tuple(
        Constraint(key, value, str(pk))
        for pk, key, value in facts.values_list("pk", "key", "value")
    )
    if earlier and earlier.constraints == constraints:
        return earlier
    return Checker(constraints, active_groups() if constraints else ())


_BODY = {"knee", "hip", "back", "shoulder", "neck", "ankle", "wrist", "high impact"}
_BODY |= {"weight bearing", HARD_EXERCISE}


def current_table() -> Table:
    held: dict[str, list[str]] = {}
    for group in active_groups():
        for term in group.terms:
            held.setdefault(term, []).append(group.name.lower())
    return Table(
        Term(name, Kind.MOVEMENT if _BODY & set(groups) else Kind.FOOD, counts_as=tuple(groups))
        for name, groups in held.items()
    )


def limits_for(member: Member) -> member_limits.MemberLimits:
    checker = checker_for(member)
    found = []
    for each in checker.constraints:
        names = frozenset(map(str.lower, (*checker.groups_of(each), *checker.words_of(each))))
        limits = Limits(avoid_foods=names - _BODY, avoid_strains=names & _BODY)
        found.append(member_limits.Constraint(each.key, each.value, each.id, limits))
    if not found:
        return member_limits.NO_LIMITS
    return member_limits.MemberLimits(tuple(found), _table(tuple(active_groups())))


@lru_cache(maxsize=1)
def _table(groups: tuple[Group, ...]) -> Table:
    return current_table()


def hard_words_in(text: str) -> list[str]:
    """What shows that a task is hard exercise."""
    strains = read_contents(_table(tuple(active_groups())), text).strains
    return [strains[HARD_EXERCISE]] if HARD_EXERCISE in strains else []
