"""Which members' rows a staff user may see. `personal_data.py` says whose each row is."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest

from holistic.accounts.actors import Actor, Row
from holistic.accounts.models import Member
from holistic.accounts.practice_members import practice_members
from holistic.privacy.declarations import all_personal_data

# A caseload up to this size is read once for a request, and not once for each of its queries.
MOST_LISTED = 500
_CASELOAD = "holistic.caseload"

RULES: dict[type[Model], Callable[[HttpRequest], Q]] = {}
"""For rows that are about members with no foreign key: those that a limited user may see."""


@cache
def member_path(model: type[Model]) -> str | None:
    """The foreign keys that lead from a table to its member, if it has one."""
    paths = {Member: "pk", **{table.model: table.path for table in all_personal_data()}}
    return paths.get(model._meta.concrete_model or model)


def others_members(request: HttpRequest) -> QuerySet[Member]:
    return Member.objects.outside_caseload(Actor.staff(request).coach_id)


def is_limited(request: HttpRequest) -> bool:
    """Whether any member is beyond this user's reach."""
    return _caseload(request) is not None


def _caseload(request: HttpRequest) -> Iterable[Any] | None:
    if _CASELOAD not in request.META:
        request.META[_CASELOAD] = None
        if others_members(request).exists():
            members = Member.objects.for_actor(Actor.staff(request)).values_list("pk", flat=True)
            first = list(members[: MOST_LISTED + 1])
            request.META[_CASELOAD] = first if len(first) <= MOST_LISTED else members
    found: Iterable[Any] | None = request.META[_CASELOAD]
    return found


def in_caseload(request: HttpRequest, rows: QuerySet[Row]) -> QuerySet[Row]:
    """Without other coaches' members. Rows that are nobody's, such as shared layouts, stay."""
    path, rule = member_path(rows.model), RULES.get(rows.model)
    if not (path or rule) or (members := _caseload(request)) is None:
        return rows
    if path:
        mine = Q(**{f"{path}__in": members})
        rows = rows.filter(mine | Q(**{path: None}) if _may_be_nobodys(rows.model) else mine)
    return rows.filter(rule(request)) if rule else rows


def reachable(request: HttpRequest, rows: QuerySet[Row]) -> QuerySet[Row]:
    """What may be listed or counted for this user: their caseload, and no practice chat."""
    rows, path = in_caseload(request, rows), member_path(rows.model)
    if path == "pk":
        return rows.exclude(practice_members())
    if path:
        return rows.exclude(**{f"{path}__in": Member.objects.filter(practice_members())})
    return rows


@cache
def _may_be_nobodys(model: type[Model]) -> bool:
    """Otherwise the condition is left out, since an OR keeps the database from using an index."""
    path = member_path(model)
    for step in path.split("__") if path and path != "pk" else ():
        field: Any = model._meta.get_field(step)
        if field.null:
            return True
        model = field.related_model
    return False
