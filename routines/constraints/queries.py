from collections.abc import Iterable

from holistic.accounts.models import Member
from memory.models import Fact
from routines.constraints.check import Checker, Constraint
from routines.constraints.groups import Group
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
