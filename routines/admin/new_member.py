"""One form that starts a member: who they are, how they live, and then their first plan."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.utils import timezone

from holistic.accounts.actors import Actor
from holistic.accounts.caseloads import change_standing, present_staff
from holistic.accounts.members import ensure_member, update_member
from holistic.accounts.models import Member, User, default_timezone
from holistic.countries import country_choices
from holistic.errors import Conflict, Invalid
from holistic.staff.admin import MAY_START_MEMBERS
from holistic.staff.member_forms import TagsField
from holistic.staff.panels import MEMBER, MEMBER_URLS
from holistic.staff.views import staff_page, staff_path
from holistic.timezones import zone_of_place
from memory.facts.editing import store_fact
from routines.admin.life.commitments import CommitmentForm, add_from
from routines.admin.life.editing_in_place import PanelForm
from routines.admin.life.hours import HoursForm
from routines.models import Profile
from routines.planning.jobs import request_plan
from routines.planning.requests import GENERATE, PlanOrder
from routines.profiles.editing import change_profile

COMMITMENTS = 6
MOST_CHARS = 3_000


def _lines(label: str, example: str) -> forms.CharField:
    widget = forms.Textarea({"rows": 3, "placeholder": example})
    return forms.CharField(label=label, required=False, max_length=MOST_CHARS, widget=widget)


class PersonForm(PanelForm):
    name = forms.CharField(max_length=200)
    user_id = forms.CharField(label="Id, as your own records have it", max_length=200)
    timezone = forms.CharField(label="Time zone, or a city", initial=default_timezone)
    country = forms.ChoiceField(
        choices=lambda: [("", "From the time zone"), *country_choices()], required=False
    )
    coaches: "forms.ModelChoiceField[User]" = forms.ModelChoiceField(
        None, label="Coach", required=False, empty_label="None, so every coach sees them"
    )
    tags = TagsField(label="Tags, with commas between")
    goals = _lines("Goals, one on each line", "Sleep better\nRun 5 km by June")
    constraints = _lines("Constraints, one on each line", "Allergic to peanuts\nBad left knee")

    def __init__(self, actor: Actor, data: Any = None) -> None:
        super().__init__(data, {"coaches": actor.coach_id})
        field: Any = self.fields["coaches"]
        field.queryset = present_staff().filter(**{"pk": actor.coach_id} if actor.coach_id else {})


def _commitment_forms(data: Any = None) -> list[CommitmentForm]:
    rows = [CommitmentForm(data) for _ in range(COMMITMENTS)]
    for number, row in enumerate(rows):
        row.prefix, row.use_required_attribute = f"commitment{number}", False
        del row.fields["description"], row.fields["end"]
    return rows


@contextmanager
def _faults_at(field: str = "", *, prefix: str = "") -> Iterator[None]:
    """Show a refusal beside the input of this form that it is about."""
    try:
        yield
    except Invalid as refusal:
        faults = {field or prefix + name: each for name, each in refusal.errors.items()}
        raise Invalid(faults) from None
    except Conflict as refusal:
        raise Invalid({field or f"{prefix}title": refusal.detail}) from None


@transaction.atomic
def _start(request: HttpRequest) -> Member:
    """All of it is stored, or none."""
    actor, now = Actor.staff(request), timezone.now()
    given = PersonForm(actor, request.POST).merged()
    if Member.objects.filter(user_id=given["user_id"]).exists():
        raise Invalid({"user_id": "A member has this id already."})
    member = ensure_member(actor=actor, user_id=given["user_id"])
    zone = zone_of_place(given["timezone"])
    update_member(member=member, name=given["name"], timezone=zone, country=given["country"])
    coaches = [given["coaches"].username] if given["coaches"] else []
    change_standing(actor=actor, member=member, coaches=coaches, tags=given["tags"], is_new=True)
    change_profile(member=member, change=HoursForm(request.POST, Profile(member=member)).change())
    for field, category, key in (
        ("goals", "context", "goal"),
        ("constraints", "constraint", "constraint"),
    ):
        for line in filter(str.strip, given[field].splitlines()):
            fact = {"category": category, "key": key, "value": line}
            with _faults_at(field):
                store_fact(member=member, now=now, mode="add", by_staff=True, **fact)
    for row in _commitment_forms(request.POST):
        if any(row[name].data for name in row.fields if name != "task_type"):
            with _faults_at(prefix=f"{row.prefix}-"):
                add_from(row, member)
    request_plan(actor=actor, member=member, order=PlanOrder(), now=now)
    admin.site.get_model_admin(Member).log_addition(request, member, "Added.")
    return member


def _page(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        address = reverse("admin:member", args=[_start(request).pk], query={"started": "yes"})
        return JsonResponse({"next": address})
    person = list(PersonForm(Actor.staff(request)))
    context = {
        "opts": Member._meta,
        "person": person[:-2],
        "aims": person[-2:],
        "hours": HoursForm(None, Profile()),
        "commitments": _commitment_forms(),
    }
    return staff_page(request, "routines/new_member.html", "New member", context)


@MEMBER.add("routines/panels/started.html", permission="routines.view_plan", order=-1)
def started(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any] | None:
    """The form ends on the member's page, under this notice."""
    if "started" not in request.GET:
        return None
    job = member.jobs.filter(kind=GENERATE).order_by("-created_at").first()
    return {"job": job} if job else None


MEMBER_URLS.append(
    staff_path("new/", _page, name="member_new", get=MAY_START_MEMBERS, post=MAY_START_MEMBERS)
)
