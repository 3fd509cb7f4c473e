"""Telling a coach whose link or feed has stopped with a handover, so that nobody is stranded."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import slugify

from holistic.accounts.caseloads import lapsed
from holistic.staff.paging import paged
from holistic.staff.reach import reachable


def lapsed_panel(
    request: HttpRequest, secrets: QuerySet[Any], what: str, renew: str = ""
) -> dict[str, Any] | None:
    """For `staff/lapsed.html`. `renew` makes a new one, if the member's page does not."""
    rows = lapsed(reachable(request, secrets)).select_related("member").order_by("member")
    page = paged(request, rows, name=slugify(f"lapsed {what}"), size=6)
    return {"page": page, "what": what, "renew": renew} if page.rows else None
