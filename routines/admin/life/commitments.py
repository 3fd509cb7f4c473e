from datetime import datetime
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Case, F, When
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from holistic.accounts.models import Member
from holistic.staff.paging import paged
from holistic.staff.panels import MEMBER
from routines.admin.life.editing_in_place import SHOWN, PanelForm, date_field, posts_to, words_field
from routines.commitments.editing import add_commitment, change_commitment, delete_commitment
from routines.commitments.read_words import faults_by_words, fields_from_words
from routines.commitments.requests import CommitmentChange, NewCommitment
from routines.commitments.wording import days_in_words, schedule_in_words, time_in_words
from routines.common.choices import TaskType, choices
from routines.common.limits import MAX_TITLE
from routines.models import Commitment
from routines.profiles.current_day import current_day


class CommitmentForm(PanelForm):
    title = forms.CharField(max_length=MAX_TITLE)
    task_type = forms.ChoiceField(
        label="Type", choices=choices(TaskType), initial=TaskType.WELLNESS.value
    )
    days = words_field("Days", "Every day", "commitment-days")
    time = words_field("Time", "Any time", "commitment-times")
    minutes = forms.IntegerField(required=False)
    is_medication = forms.BooleanField(label="It is a medication", required=False)
    start = date_field("First day")
    end = date_field("Last day")
    description = forms.CharField(label="Notes", required=False, widget=forms.Textarea({"rows": 1}))


def _form(commitment: Commitment, data: Any = None) -> CommitmentForm:
    words = {"days": days_in_words(commitment), "time": time_in_words(commitment)}
    return CommitmentForm(data, forms.model_to_dict(commitment) | words)


def as_fields(values: dict[str, Any]) -> dict[str, Any]:
    return fields_from_words(values.pop("time", None), values.pop("days", None)) | values


@MEMBER.add("routines/life/commitments.html", permission="routines.view_commitment", order=14)
def commitments(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any]:
    """Medications first, and those that have ended last."""
    rows = member.commitments.annotate(
        has_ended=Case(When(end__lt=current_day(member, now), then=True), default=False)
    ).order_by("has_ended", "-is_medication", F("at").asc(nulls_last=True), "created_at", "id")
    page = paged(request, rows, name="commitments", size=SHOWN)
    return {
        "page": page,
        "shown": [(each, schedule_in_words(each), _form(each)) for each in page.rows],
        "new": CommitmentForm(),
    }


def add_from(form: CommitmentForm, member: Member) -> Commitment:
    with faults_by_words():
        new = NewCommitment(**as_fields(form.merged()))
        return add_commitment(member=member, new=new, now=timezone.now())


@posts_to("commitments/", "commitment_new", "add_commitment")
def add(request: HttpRequest, member: Member) -> str:
    added = add_from(CommitmentForm(request.POST), member)
    return f"Added “{added}”: {schedule_in_words(added)}."


@posts_to("commitments/<uuid:pk>/", "commitment_save", "change_commitment")
def save(request: HttpRequest, member: Member, pk: UUID) -> str:
    stored = get_object_or_404(member.commitments, pk=pk)
    with faults_by_words():
        change = CommitmentChange(**as_fields(_form(stored, request.POST).changes()))
        saved = change_commitment(commitment=stored, change=change, now=timezone.now())
    return f"Saved “{saved}”: {schedule_in_words(saved)}."


@posts_to("commitments/<uuid:pk>/remove/", "commitment_remove", "delete_commitment")
def remove(request: HttpRequest, member: Member, pk: UUID) -> str:
    stored = get_object_or_404(member.commitments, pk=pk)
    delete_commitment(commitment=stored)
    return f"Deleted “{stored}”."
