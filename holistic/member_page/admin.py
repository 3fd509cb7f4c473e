"""The panels in which a coach makes, extends and revokes a member's link."""

from datetime import datetime
from typing import Any

import segno
from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pydantic import BaseModel, Field

from holistic.accounts.caseloads import has_lapsed
from holistic.accounts.keys import working_keys
from holistic.accounts.models import Member
from holistic.accounts.practice_members import is_practice
from holistic.errors import Conflict
from holistic.member_page.links import (
    USUAL_DAYS,
    ending_links,
    extend_link,
    links_of,
    make_link,
    revoke_link,
)
from holistic.staff.handovers import lapsed_panel
from holistic.staff.paging import paged
from holistic.staff.panels import HOME, MEMBER, MEMBER_URLS
from holistic.staff.reach import reachable
from holistic.staff.views import staff_path, submitted

DAYS = (7, USUAL_DAYS, 90)
MAY_REVOKE = ["accounts.change_member"]
# Whoever makes a link can open it, so they must already reach what it shows.
MAY_MAKE = [
    *MAY_REVOKE,
    *("routines.change_plan", "memory.change_fact"),
    *("memory.view_message", "inbox.view_inboxmessage"),
]


@MEMBER.add("member_page/panel.html", permission="accounts.view_member", order=1)
def link(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any] | None:
    if is_practice(member):
        return None
    latest = links_of(member).order_by("pk").last()
    works = latest and not latest.revoked_at and latest.expires_at and latest.expires_at > now
    is_lapsed = latest and works and has_lapsed(latest)
    return {
        "link": latest if works and not is_lapsed else None,
        "is_lapsed": is_lapsed,
        "may_make": request.user.has_perms(MAY_MAKE),
        "is_first": latest is None and "started" in request.GET,
        "days": DAYS,
        "usual_days": USUAL_DAYS,
    }


@HOME.add("member_page/ending.html", permission="accounts.change_member", order=7)
def ending(request: HttpRequest, now: datetime) -> dict[str, Any] | None:
    """A member whose link has ended can't even write to ask for another."""
    if not request.user.has_perms(MAY_MAKE):
        return None
    links = reachable(request, ending_links(now)).select_related("member")
    page = paged(request, links.order_by("expires_at", "pk"), name="ending", size=6)
    return {"page": page, "usual_days": USUAL_DAYS} if page.total else None


@HOME.add("staff/lapsed.html", permission="accounts.change_member", order=6)
def lapsed_links(request: HttpRequest, now: datetime) -> dict[str, Any] | None:
    return lapsed_panel(request, working_keys(now), "link")


class NewLink(BaseModel):
    days: int = Field(USUAL_DAYS, ge=1, le=max(DAYS))


def _make(request: HttpRequest, member_id: int) -> JsonResponse:
    member, days = get_object_or_404(Member, pk=member_id), submitted(request, NewLink).days
    if is_practice(member):
        raise Conflict("A practice chat has no page of its own.")
    site = settings.HOLISTIC_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    address = make_link(
        member=member, site=site, now=timezone.now(), days=days, made_by_id=request.user.pk
    )
    _log(request, member, f"Made a link to their page, for {days} days.")
    code = segno.make(address).svg_data_uri(scale=3, light="#fff")
    return JsonResponse({"link": address, "code": code})


def _extend(request: HttpRequest, member_id: int) -> JsonResponse:
    member = get_object_or_404(Member, pk=member_id)
    extend_link(member=member, now=timezone.now())
    _log(request, member, "Extended the link to their page.")
    return JsonResponse({"message": f"The same link now works for {USUAL_DAYS} days."})


def _revoke(request: HttpRequest, member_id: int) -> JsonResponse:
    member = get_object_or_404(Member, pk=member_id)
    revoke_link(member=member, now=timezone.now())
    _log(request, member, "Revoked the link to their page.")
    return JsonResponse({"message": "The link no longer works."})


def _log(request: HttpRequest, member: Member, what: str) -> None:
    admin.site.get_model_admin(Member).log_change(request, member, what)


MEMBER_URLS.extend(
    [
        staff_path("<int:member_id>/link/", _make, name="link_make", post=MAY_MAKE),
        staff_path("<int:member_id>/link/extend/", _extend, name="link_extend", post=MAY_MAKE),
        staff_path("<int:member_id>/link/revoke/", _revoke, name="link_revoke", post=MAY_REVOKE),
    ]
)
