"""The log of which staff user saw whose health data or messages."""

import logging
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, OperationalError
from django.db.models import Exists, Model, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from holistic.accounts.models import StaffView
from holistic.accounts.practice_members import real_members
from holistic.staff.reach import member_path

REPEATS_COUNT_EVERY = timedelta(minutes=15)
_SHOWN = "holistic.shown"

logger = logging.getLogger(__name__)

SUBJECTS: dict[type[Model], str] = {}
"""For rows that name a member with no foreign key: the lookup that gives their `user_id`."""
WHOLES: dict[type[Model], str] = {}
"""The same, for a row that has many such, as a dataset does."""


def note_shown(request: HttpRequest, rows: Iterable[Model]) -> None:
    """Say that this page shows these rows, all of one table. Their members' logs get an entry."""
    if not isinstance(rows, QuerySet) or rows.query.is_sliced:
        if not (listed := list(rows)):
            return
        rows = type(listed[0])._base_manager.filter(pk__in=[row.pk for row in listed])
    lookups = {"pk__in": member_path(rows.model), "user_id__in": SUBJECTS.get(rows.model)}
    request.META.setdefault(_SHOWN, []).extend(
        real_members().filter(**{lookup: rows.order_by().values(path)})
        for lookup, path in lookups.items()
        if path
    )


def note_opened(request: HttpRequest, row: QuerySet[Any]) -> None:
    """For the row that an address names. Its page may list or download all of its subjects."""
    note_shown(request, row)
    if subjects := WHOLES.get(row.model):
        named = real_members().filter(user_id__in=row.values(subjects))
        request.META.setdefault(_SHOWN, []).append(
            named.exclude(_just_seen(request, address=request.path))
        )


def _just_seen(request: HttpRequest, **where: str) -> Exists:
    since, staff = timezone.now() - REPEATS_COUNT_EVERY, request.user.get_username()
    return Exists(
        StaffView.objects.filter(member=OuterRef("pk"), at__gt=since, staff=staff, **where)
    )


def log_shown(request: HttpRequest, *, page: str, is_refresh: bool) -> None:
    """An open page's script asks again every few seconds, which is logged only now and then."""
    staff, now = request.user.get_username(), timezone.now()
    members: set[int] = set()
    for shown in request.META.pop(_SHOWN, ()):
        news = shown.exclude(_just_seen(request)) if is_refresh else shown
        members.update(news.values_list("pk", flat=True))
    entry = {"staff": staff, "page": page, "address": request.path, "at": now}
    try:
        try:
            _store(members, entry)
        except IntegrityError:  # One of them was erased a moment ago.
            _store(real_members().filter(pk__in=members).values_list("pk", flat=True), entry)
    except (IntegrityError, OperationalError):
        # A full disk must not keep a coach from a crisis alert.
        logger.warning("Not stored: staff %s saw %s of %s", request.user.pk, page, sorted(members))


def _store(members: Iterable[int], entry: dict[str, Any]) -> None:
    StaffView.objects.bulk_create(StaffView(member_id=member, **entry) for member in members)
