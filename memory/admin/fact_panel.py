"""Facts on the member page, with their history and source, to add, correct or forget."""

from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import Case, Prefetch, When
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pydantic import BaseModel

from holistic.accounts.models import Member
from holistic.staff.paging import paged
from holistic.staff.panels import MEMBER
from holistic.staff.views import staff_path, submitted
from memory.facts import correct_fact, forget_fact, store_fact
from memory.models.facts import CATEGORIES, Fact

SHOWN = 20


class Wording(BaseModel):
    category: str
    key: str
    value: str


@MEMBER.add("memory/facts.html", permission="memory.view_fact", order=30)
def facts(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any]:
    history = Fact.objects.select_related("source").order_by("-replaced_at")
    rows = (
        member.facts.current()
        .select_related("source")
        .prefetch_related(Prefetch("history", history))
        .order_by(Case(When(category="constraint", then=0), default=1), "category", "key", "pk")
    )
    return {"page": paged(request, rows, name="facts", size=SHOWN), "categories": CATEGORIES}


def _store(request: HttpRequest, member_id: int) -> JsonResponse:
    member, wording = get_object_or_404(Member, pk=member_id), submitted(request, Wording)
    fact = store_fact(member=member, now=timezone.now(), **wording.model_dump())
    admin.site.get_model_admin(Fact).log_addition(request, fact, "Added.")
    return JsonResponse({"message": "The fact is stored."})


def _correct(request: HttpRequest, pk: int) -> JsonResponse:
    fact, wording = get_object_or_404(Fact, pk=pk), submitted(request, Wording)
    correct_fact(fact=fact, now=timezone.now(), **wording.model_dump())
    admin.site.get_model_admin(Fact).log_change(request, fact, "Corrected.")
    return JsonResponse({"message": "The fact is corrected."})


def _forget(request: HttpRequest, pk: int) -> JsonResponse:
    fact = get_object_or_404(Fact, pk=pk)
    admin.site.get_model_admin(Fact).log_deletions(request, Fact.objects.filter(pk=pk))
    forget_fact(fact=fact, now=timezone.now())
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
