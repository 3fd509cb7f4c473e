"""The list of programmes, and each one's page: its members' table, its steps, and enrolling."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils import timezone
from django.utils.text import Truncator

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member, MemberTag
from holistic.errors import Invalid, as_invalid
from holistic.jobs.models import Job
from holistic.staff.access_log import note_shown
from holistic.staff.pages import EditAdmin
from holistic.staff.paging import paged
from holistic.staff.reach import reachable
from holistic.staff.views import staff_page, staff_path
from routines.admin.life.commitments import CommitmentForm, as_fields
from routines.admin.life.editing_in_place import PanelForm, date_field
from routines.admin.life.enrolments import held_in_words, stage_of
from routines.commitments.read_words import faults_by_words
from routines.commitments.wording import days_in_words, time_in_words
from routines.common.limits import MAX_TEXT, MAX_TITLE
from routines.models import Programme
from routines.programmes import editing
from routines.programmes.enrolling import enrol, lock_programme
from routines.programmes.steps import (
    MAX_WEEKS,
    ProgrammeCommitment,
    Values,
    as_request,
    commitment_from,
)
from routines.progress.programme_table import rows_for, with_drop_offs

VIEW, CHANGE = "routines.view_programme", "routines.change_programme"
SEES_MEMBERS = ["routines.view_enrolment", "routines.view_plan", "routines.view_measurement"]
MEMBERS_SHOWN = 50

Change = Callable[..., dict[str, Any]]


class DetailsForm(PanelForm):
    name = forms.CharField(max_length=MAX_TITLE)
    weeks = forms.IntegerField(min_value=1, max_value=MAX_WEEKS)
    description = forms.CharField(
        required=False, max_length=MAX_TEXT, widget=forms.Textarea({"rows": 2})
    )


class StepForm(CommitmentForm):
    start = end = None  # type: ignore[assignment]
    first_week = forms.IntegerField(initial=1)
    last_week = forms.IntegerField(
        required=False, widget=forms.NumberInput({"placeholder": "To the end"})
    )
    field_order = ["title", "task_type", "days", "time", "minutes", "first_week", "last_week"]


class EnrolForm(PanelForm):
    tag = forms.ChoiceField(label="Everyone with the tag", required=False)
    user_ids = forms.CharField(
        label="Or one member", required=False, widget=forms.TextInput({"placeholder": "Name or id"})
    )
    start = date_field("First day", required=True)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None)
        self.fields["start"].initial = timezone.localdate()
        tags = reachable(request, MemberTag.objects.filter(member__is_active=True))
        counts = tags.values_list("name").annotate(Count("pk")).order_by("name")
        choices = [("", "Choose a tag"), *((name, f"{name} ({n})") for name, n in counts)]
        self.fields["tag"].choices = choices  # type: ignore[attr-defined]


def _details_form(programme: Programme, data: Any = None) -> DetailsForm:
    return DetailsForm(data, forms.model_to_dict(programme, ["name", "weeks", "description"]))


def _step_form(step: Values, data: Any = None) -> StepForm:
    commitment = commitment_from(step)
    return StepForm(
        data, step | {"days": days_in_words(commitment), "time": time_in_words(commitment)}
    )


def _page(request: HttpRequest, pk: int) -> HttpResponse:
    programme, now = get_object_or_404(Programme, pk=pk), timezone.now()
    steps = sorted(programme.steps, key=lambda step: step["first_week"])
    context = {
        "opts": Programme._meta,
        "programme": programme,
        "may_change": editing.may_change(Actor.staff(request), programme, now),
        "shared": editing.SHARED,
        "details": _details_form(programme),
        "steps": [(step, _step_form(step)) for step in steps],
        "new": StepForm(),
        "enrol": EnrolForm(request),
    }
    if request.user.has_perms(SEES_MEMBERS):
        found = with_drop_offs(reachable(request, programme.enrolments.select_related("member")))
        found = found.order_by("-has_dropped_off", "-end", "member__name", "pk")
        page = paged(request, found, name="members", size=MEMBERS_SHOWN)
        note_shown(request, page.rows)
        rows = rows_for(page.rows, now)
        begun = (
            max((min(r.today, r.enrolment.end) - r.enrolment.start).days for r in rows)
            if rows
            else 0
        )
        context |= {
            "page": page,
            "rows": [(r, stage_of(r.enrolment, r.today), held_in_words(r.enrolment)) for r in rows],
            "weeks": range(1, min(begun // 7 + 1, programme.weeks) + 1),
            "dropped_off": found.filter(has_dropped_off=True).count(),
        }
    return staff_page(request, "routines/programmes/page.html", programme.name, context)


def _answer(message: str, job: Job | None = None) -> dict[str, Any]:
    return {"message": message, "job": job and job.pk}


def _change(request: HttpRequest, programme: Programme, **changes: Any) -> dict[str, Any]:
    actor, now = Actor.staff(request), timezone.now()
    try:
        _, job = editing.change_programme(actor=actor, programme=programme, now=now, **changes)
    except Invalid as problem:
        # The form is about one step, so its fields have no step's number.
        faults = {name.rpartition(".")[2]: text for name, text in problem.errors.items()}
        raise Invalid(faults) from None
    return _answer("Saved. It applies from today, and members keep their own adjustments.", job)


def _save(request: HttpRequest, programme: Programme) -> dict[str, Any]:
    return _change(request, programme, **_details_form(programme, request.POST).changes())


def _add_step(request: HttpRequest, programme: Programme) -> dict[str, Any]:
    with faults_by_words():
        new = ProgrammeCommitment(**as_fields(StepForm(request.POST).merged()))
        return _change(request, programme, commitments=[*map(as_request, programme.steps), new])


def _save_step(request: HttpRequest, programme: Programme, step: str) -> dict[str, Any]:
    stored = next((each for each in programme.steps if each["id"] == step), None)
    if stored is None:
        raise Http404
    with faults_by_words():
        changed = stored | as_fields(_step_form(stored, request.POST).changes())
        steps = [as_request(changed if each is stored else each) for each in programme.steps]
        return _change(request, programme, commitments=steps)


def _remove_step(request: HttpRequest, programme: Programme, step: str) -> dict[str, Any]:
    steps = [as_request(each) for each in programme.steps if each["id"] != step]
    return _change(request, programme, commitments=steps)


def _enrol(request: HttpRequest, programme: Programme) -> dict[str, Any]:
    given = EnrolForm(request).merged()
    given["user_ids"] = [_member_named(request, given["user_ids"])] if given["user_ids"] else []
    done = enrol(actor=Actor.staff(request), programme=programme, now=timezone.now(), **given)
    if isinstance(done, Job):
        return _answer("They are enrolled.", done)
    parts = [
        f"Enrolled {done.enrolled}.",
        f"Already in it: {done.already_enrolled}." * bool(done.already_enrolled),
        f"With something held back: {done.held_back}." * bool(done.held_back),
    ]
    return _answer(" ".join(filter(None, parts)))


def _member_named(request: HttpRequest, words: str) -> str:
    ids = reachable(request, Member.objects.all()).values_list("user_id", flat=True)
    found = list(ids.filter(user_id=words)) or list(ids.filter(name__iexact=words)[:2])
    if len(found) != 1:
        fault = "Several members have" if found else "None of your members has"
        raise Invalid({"user_ids": f"{fault} that name. Give the id that their page shows."})
    return found[0]


def _copy(request: HttpRequest, programme: Programme) -> dict[str, Any]:
    new = editing.NewProgramme(
        name=Truncator(f"Copy of {programme}").chars(MAX_TITLE),
        description=programme.description,
        weeks=programme.weeks,
        commitments=[as_request(step) for step in programme.steps],
    )
    added = editing.add_programme(new=new, now=timezone.now())
    return {"next": reverse("admin:programme", args=[added.pk])}


def _remove(request: HttpRequest, programme: Programme) -> dict[str, Any]:
    actor, now = Actor.staff(request), timezone.now()
    job = editing.delete_programme(actor=actor, programme=programme, now=now)
    outcome = "is being ended for its members, and will then be" if job else "was"
    messages.success(request, f"“{programme}” {outcome} deleted.")
    return {"next": reverse("admin:routines_programme_changelist")}


def _posts_to(route: str, name: str, change: Change, permission: str = CHANGE) -> URLPattern:
    """The programme is held, so that two people's edits of different steps both stand."""

    @transaction.atomic
    def view(request: HttpRequest, pk: int, **step: str) -> JsonResponse:
        return JsonResponse(change(request, lock_programme(pk), **step))

    return staff_path(f"<int:pk>/{route}/", view, name=name, post=[VIEW, permission])


class NewProgrammeForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean(self) -> dict[str, Any]:
        try:
            with as_invalid():
                self.new = None if self.errors else editing.NewProgramme(**self.cleaned_data)
        except Invalid as problem:
            raise forms.ValidationError(dict(problem.errors)) from None
        return self.cleaned_data


@admin.register(Programme)
class ProgrammeAdmin(EditAdmin):
    form = NewProgrammeForm
    fields = ["name", "weeks", "description"]
    list_display = ["name", "weeks", "commitments", "members"]
    search_fields = ["name"]
    ordering = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Programme]:
        mine = Q(enrolments__member__in=reachable(request, Member.objects.all()))
        running = Q(enrolments__end__gte=timezone.localdate())
        return Programme.objects.annotate(running=Count("enrolments", filter=mine & running))

    def commitments(self, programme: Programme) -> int:
        return len(programme.steps)

    @admin.display(description="your members in it now", ordering="running")
    def members(self, programme: Any) -> int:
        return int(programme.running)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """It is edited on its own page, and never by Django's form."""
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Its page has the button, which ends its enrolments first."""
        return False

    def save_model(self, request: HttpRequest, obj: Programme, form: Any, change: bool) -> None:
        obj.pk = editing.add_programme(new=form.new, now=timezone.now()).pk

    def response_post_save_add(self, request: HttpRequest, obj: Programme) -> HttpResponse:
        return redirect("admin:programme", obj.pk)

    def get_urls(self) -> list[URLPattern]:
        return [
            staff_path("<int:pk>/change/", _page, name="programme", get=[VIEW]),
            _posts_to("details", "programme_save", _save),
            _posts_to("enrol", "programme_enrol", _enrol, "routines.add_enrolment"),
            _posts_to("copy", "programme_copy", _copy, "routines.add_programme"),
            _posts_to("remove", "programme_remove", _remove, "routines.delete_programme"),
            _posts_to("steps", "routines_life_step_new", _add_step),
            _posts_to("steps/<slug:step>", "routines_life_step_save", _save_step),
            _posts_to("steps/<slug:step>/remove", "routines_life_step_remove", _remove_step),
            *super().get_urls(),
        ]
