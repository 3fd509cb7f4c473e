from datetime import date, datetime
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.accounts.practice_members import is_practice
from holistic.alerts.models import Alert
from holistic.alerts.sources import Details, alert_source
from holistic.errors import Conflict
from holistic.staff.paging import paged
from holistic.staff.panels import MEMBER, MEMBER_URLS
from holistic.staff.views import staff_path
from routines.admin.life.editing_in_place import SHOWN, PanelForm, date_field, posts_to
from routines.models import Enrolment, Programme
from routines.profiles.current_day import current_day
from routines.programmes import enrolling
from routines.programmes.applying import SOURCE
from routines.programmes.holding_back import EXPLANATIONS

VIEW = "routines.view_enrolment"


class EnrolForm(PanelForm):
    programme = forms.ModelChoiceField(Programme.objects.order_by("name").defer("steps"))
    start = date_field("First day", required=True)


class DatesForm(PanelForm):
    start = date_field("First day", required=True)
    end = date_field("Last day", required=True)


def _form(enrolment: Enrolment, data: Any = None) -> DatesForm:
    return DatesForm(data, {"start": enrolment.start, "end": enrolment.end})


def stage_of(enrolment: Enrolment, today: date) -> str:
    if enrolment.end < max(today, enrolment.start):
        return "Ended early" if enrolment.ends_early else "Finished"
    if today < enrolment.start:
        return "Not begun"
    return f"Week {(today - enrolment.start).days // 7 + 1} of {enrolment.programme.weeks}"


def held_in_words(enrolment: Enrolment) -> list[str]:
    lines = (f"{each['title']} {EXPLANATIONS[each['reason']]}." for each in enrolment.held_back)
    return list(dict.fromkeys(lines))


@MEMBER.add("routines/life/enrolments.html", permission=VIEW, order=13)
def enrolments(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any] | None:
    if is_practice(member):
        return None
    rows = member.enrolments.select_related("programme").order_by("-end", "pk")
    page, today = paged(request, rows, name="programmes", size=SHOWN), current_day(member, now)
    return {
        "page": page,
        "today": today,
        "shown": [(e, stage_of(e, today), held_in_words(e), _form(e)) for e in page.rows],
        "new": Programme.objects.exists() and EnrolForm(initial={"start": today}),
    }


@alert_source(SOURCE, permission=VIEW)
def held_details(request: HttpRequest, alerts: list[Alert]) -> dict[str, Details]:
    return {
        str(each.pk): Details(
            " ".join(held_in_words(each)),
            "See their programme",
            f"{reverse('admin:member', args=[each.member_id])}#programmes",
        )
        for each in Enrolment.objects.filter(pk__in=[alert.source_id for alert in alerts])
    }


def add(request: HttpRequest, member_id: int) -> JsonResponse:
    """Not through `posts_to`, because the programme must be locked before the member."""
    member = get_object_or_404(Member, pk=member_id)
    given, actor = EnrolForm(request.POST).merged(), Actor.staff(request)
    done = enrolling.enrol(actor=actor, user_ids=[member.user_id], now=timezone.now(), **given)
    assert isinstance(done, enrolling.Enrolled)
    if done.already_enrolled:
        raise Conflict("They are in this programme already, or were on some of those days.")
    held = " Part of it is held back." if done.held_back else ""
    return JsonResponse({"message": f"Enrolled in “{given['programme']}”.{held}"})


MEMBER_URLS.append(
    staff_path(
        "<int:member_id>/enrolments/",
        add,
        name="routines_life_enrolment_new",
        post=["routines.add_enrolment"],
    )
)


@posts_to("enrolments/<uuid:pk>/", "enrolment_save", "change_enrolment")
def save(request: HttpRequest, member: Member, pk: UUID) -> str:
    stored = get_object_or_404(member.enrolments, pk=pk)
    changes = _form(stored, request.POST).changes()
    enrolling.change_enrolment(enrolment=stored, now=timezone.now(), **changes)
    return "Saved. Days that have passed stay as they were."


@posts_to("enrolments/<uuid:pk>/confirm/", "enrolment_confirm", "change_enrolment")
def confirm(request: HttpRequest, member: Member, pk: UUID) -> str:
    stored, step_id = get_object_or_404(member.enrolments, pk=pk), request.POST.get("step", "")
    enrolling.confirm_medication(enrolment=stored, step_id=step_id, now=timezone.now())
    return "Confirmed. It is now among their commitments."


@posts_to("enrolments/<uuid:pk>/end/", "enrolment_end", "change_enrolment")
def end(request: HttpRequest, member: Member, pk: UUID) -> str:
    stored = get_object_or_404(member.enrolments, pk=pk)
    enrolling.end_enrolment(enrolment=stored, now=timezone.now())
    return f"Ended “{stored.programme}” for them."


@posts_to("enrolments/<uuid:pk>/remove/", "enrolment_remove", "delete_enrolment")
def remove(request: HttpRequest, member: Member, pk: UUID) -> str:
    stored = get_object_or_404(member.enrolments, pk=pk)
    enrolling.delete_enrolment(enrolment=stored, now=timezone.now())
    return "Deleted the enrolment. What they did stays in their plans."
