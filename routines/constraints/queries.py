"""Limits are worked out when they are read, so a change to the table holds at once."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from django.db.models import Count, Max, QuerySet

from holistic.accounts.models import Member
from memory.models import Fact
from routines.common.choices import TermKind
from routines.constraints.contents import read_contents
from routines.constraints.limits import Limits
from routines.constraints.member_limits import NO_LIMITS, MemberLimits
from routines.constraints.reading import FILED_ELSEWHERE, read_constraint, reads_like_health
from routines.constraints.standing import Standing
from routines.constraints.table import Table, Term
from routines.models import Term as TermRow

_GIVEN = ("staff_limits", "member_limits", "proposed_limits")

_read = lru_cache(maxsize=2_000)(read_constraint)
_reads_like_health = lru_cache(maxsize=20_000)(reads_like_health)


def current_table() -> Table:
    return _table(**TermRow.objects.aggregate(rows=Count("pk"), changed=Max("updated_at")))


@lru_cache(maxsize=1)
def _table(**version: object) -> Table:
    return Table(map(as_term, TermRow.objects.values()))


def as_term(row: Mapping[str, Any]) -> Term:
    return Term(
        name=row["name"],
        kind=TermKind(row["kind"]),
        other_names=tuple(row["other_names"]),
        counts_as=tuple(row["counts_as"]),
        limits=Limits.from_data(row),
        needs_review=row["needs_review"],
    )


def binds(fact: Fact) -> bool:
    """Whether it is a constraint, or is treated as one."""
    is_known = fact.category == "constraint" or fact.is_health_matter
    return is_known or _reads_like_health(fact.key, fact.value, current_table())


def floor_of_words(fact: Fact) -> Limits | None:
    """What a member may not loosen, by the fact's words alone. Its row may be gone."""
    if not binds(fact):
        return None
    doubt = "" if fact.category == "constraint" else FILED_ELSEWHERE
    reading = _read(fact.key, fact.value, current_table(), doubt=doubt)
    return Standing(fact.pk, fact.key, fact.value, reading).floor


def standings_in(facts: QuerySet[Any]) -> list[Standing]:
    """Of those facts that are current and bind plans, the newest first."""
    return _standings(facts)[0]


def _standings(facts: QuerySet[Any]) -> tuple[list[Standing], Table]:
    columns = ["pk", "category", "key", "value", "set_by_staff", "is_health_matter"]
    columns += [f"review__{name}" for name in (*_GIVEN, "is_outdated")]
    rows = list(facts.filter(replaced_at=None).order_by("-stated_at", "-pk").values(*columns))
    table = current_table() if rows else NO_LIMITS.table
    found = []
    for row in rows:
        words = row["key"], row["value"]
        doubt = "" if row["category"] == "constraint" else FILED_ELSEWHERE
        if not doubt or row["is_health_matter"] or _reads_like_health(*words, table):
            given = (row[f"review__{name}"] for name in _GIVEN)
            staff, member, proposed = (None if d is None else Limits.from_data(d) for d in given)
            found.append(
                Standing(
                    row["pk"],
                    *words,
                    reading=_read(*words, table, doubt=doubt),
                    set_by_staff=row["set_by_staff"],
                    staff_limits=staff,
                    member_limits=member,
                    proposed_limits=proposed,
                    is_outdated=bool(row["review__is_outdated"]),
                )
            )
    return found, table


def limits_for(member: Member) -> MemberLimits:
    standings, table = _standings(member.facts.all())
    constraints = tuple(each.constraint for each in standings)
    return MemberLimits(constraints, table) if constraints else NO_LIMITS


def drop_cached_words(member: Member) -> None:
    for cached in (_read, _reads_like_health, read_contents):
        cached.cache_clear()
