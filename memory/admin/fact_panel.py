"""Facts on the member page, with their history and source, to add, correct or forget."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Case, Prefetch, When
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.text import Truncator
from pydantic import BaseModel

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.staff.paging import paged
from holistic.staff.panels import MEMBER
from holistic.staff.stale_forms import Merging
from holistic.staff.views import staff_path, submitted
from memory.facts.editing import correct_fact, forget_fact, store_fact
from memory.models.facts import EXPLAINED_CATEGORIES, Fact

SHOWN = 20


class NewFact(BaseModel):
    category: str
    key: str
    value: str


class CorrectionForm(Merging, forms.Form):
    """This form only merges edits that were made at the same time. `correct_fact` validates."""

    category = forms.CharField(required=False)
    key = forms.CharField(required=False)
    value = forms.CharField(required=False)

    def __init__(self, fact: Fact, data: Any = None) -> None:
        super().__init__(data, initial={name: getattr(fact, name) for name in self.base_fields})


@MEMBER.add("memory/facts.html", permission="memory.view_fact", order=30)
def facts(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any]:
    history = Fact.objects.select_related("source").order_by("-replaced_at")
    rows = (
        member.facts.current()
        .select_related("source")
        .prefetch_related(Prefetch("history", history))
        .order_by(Case(When(category="constraint", then=0), default=1), "category", "key", "pk")
    )
    page = paged(request, rows, name="facts", size=SHOWN)
    shown = [(fact, CorrectionForm(fact)) for fact in page.rows]
    return {"page": page, "shown": shown, "categories": EXPLAINED_CATEGORIES}


def _store(request: HttpRequest, member_id: int) -> JsonResponse:
    member, given = get_object_or_404(Member, pk=member_id), submitted(request, NewFact)
    fact = store_fact(
        member=member, now=timezone.now(), mode="add", by_staff=True, **given.model_dump()
    )
    admin.site.get_model_admin(Fact).log_addition(request, fact, "Added.")
    others = member.facts.current().under(fact.category, fact.key).exclude(pk=fact.pk)
    beside = Truncator("; ".join(other.value for other in others)).chars(200)
    stays = f" What was known about {fact.key} stays: {beside}." if beside else ""
    return JsonResponse({"message": f"The fact is stored.{stays}"})


def _correct(request: HttpRequest, pk: int) -> JsonResponse:
    with member_transaction(get_object_or_404(Member, facts=pk)):
        fact = get_object_or_404(Fact, pk=pk)
        changes = CorrectionForm(fact, request.POST).merged()
        correct_fact(fact=fact, now=timezone.now(), by_staff=True, **changes)
    admin.site.get_model_admin(Fact).log_change(request, fact, "Corrected.")
    return JsonResponse({"message": "The fact is corrected."})


def _forget(request: HttpRequest, pk: int) -> JsonResponse:
    fact = get_object_or_404(Fact, pk=pk)
    admin.site.get_model_admin(Fact).log_deletions(request, Fact.objects.filter(pk=pk))
    forget_fact(fact=fact, now=timezone.now(), by_staff=True)
    return JsonResponse({"message": "The fact is forgotten, with its history."})


urlpatterns = [
    staff_path(
        "member/<int:member_id>/", _store, name="memory_fact_store", post=["memory.add_fact"]
    ),
    staff_path(
        "<int:pk>/correct/", _correct, name="memory_fact_correct", post=["memory.change_fact"]
    ),
    staff_path("<int:pk>/forget/", _forget, name="memory_fact_forget", post=["memory.delete_fact"]),
]
