"""Which members' rows a staff user may see. `personal_data.py` says whose each row is."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.db.models import Model, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.http import HttpRequest

from holistic.accounts.actors import Actor, Row
from holistic.accounts.models import Coaching, Member
from holistic.accounts.practice_members import practice_members
from holistic.privacy.declarations import all_personal_data

_CASELOAD, _PRACTICE = "holistic.caseload", "holistic.practice"

RULES: dict[type[Model], Callable[[HttpRequest], Q]] = {}
"""For rows that are about members with no foreign key: those that a limited user may see."""


@cache
def _paths() -> dict[type[Model], str]:
    paths = {table.model: table.path for table in all_personal_data()}
    paths[Member] = "pk"
    return paths


def member_path(model: type[Model]) -> str | None:
    """The foreign keys that lead from a table to its member, if it has one."""
    return _paths().get(model._meta.concrete_model or model)


def others_members(request: HttpRequest) -> QuerySet[Member]:
    return Member.objects.outside_caseload(Actor.staff(request).coach_id)


def is_limited(request: HttpRequest) -> bool:
    """Whether any member is beyond this user's reach."""
    return _caseload(request) is not None


def _caseload(request: HttpRequest) -> RawSQL | None:
    """Their members' keys, read once for a request. None if no member is beyond their reach."""
    if _CASELOAD not in request.META:
        request.META[_CASELOAD], actor = None, Actor.staff(request)
        # The first question is the quicker to answer where nobody has a coach.
        if actor.coach_id and Coaching.objects.exists() and others_members(request).exists():
            keys = Member.objects.for_actor(actor).values_list("pk", flat=True)
            # As parameters, thousands of them would take longer to prepare than to look up.
            request.META[_CASELOAD] = RawSQL(",".join(f"{key:d}" for key in [0, *keys]), [])
    found: RawSQL | None = request.META[_CASELOAD]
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
    return rows.exclude(**{f"{path}__in": list(practice_chats(request))}) if path else rows


def practice_chats(request: HttpRequest) -> dict[int, str]:
    """The `user_id` of each practice member. There is at most one for each staff user."""
    if _PRACTICE not in request.META:
        found = Member.objects.filter(practice_members())
        request.META[_PRACTICE] = dict(found.values_list("pk", "user_id"))
    return dict(request.META[_PRACTICE])


def _may_be_nobodys(model: type[Model]) -> bool:
    """Otherwise the condition is left out, since an OR keeps the database from using an index."""
    path = member_path(model)
    for step in path.split("__") if path and path != "pk" else ():
        field: Any = model._meta.get_field(step)
        if field.null:
            return True
        model = field.related_model
    return False
