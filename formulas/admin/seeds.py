from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Max, Model, ProtectedError, Q, QuerySet
from django.db.models.deletion import Collector
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern
from django.utils.html import format_html

from formulas.admin.pages import (
    PageAdmin,
    bound,
    changes_link,
    deleted_whole,
    form_page,
    page_url,
    require,
)
from formulas.admin.versions import version_page
from formulas.models import Run, Seed, SeedVersion
from formulas.runs.cost_estimate import SeedOnDataset
from formulas.runs.keyword_suggestions import suggest_keywords_job
from formulas.seeds.versions import create_seed, parse_seed, revise_seed
from holistic.accounts.actors import Actor
from holistic.errors import Invalid
from holistic.jobs.queue import enqueue
from holistic.staff.stale_forms import Merging, SeenField
from holistic.staff.views import staff_path


class SeedForm(forms.Form):
    source = forms.CharField(
        label="Seed, as JSON",
        widget=forms.Textarea({"rows": 24, "class": "code", "spellcheck": "false"}),
    )
    agenda = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 8}),
        help_text="The written policy, if there is one. The seed is checked against it.",
    )


class RevisionForm(Merging, SeedForm):
    name = forms.CharField(max_length=200)
    field_order = ["name"]

    def __init__(self, latest: SeedVersion, **options: Any) -> None:
        base = latest.seed.working
        initial = {"name": latest.seed.name, "source": base.source, "agenda": base.agenda}
        super().__init__(initial=initial, **options)
        self.latest = latest

    def clash(self, field: SeenField) -> str:
        if field.name == "name":
            return super().clash(field)
        return format_html(
            "Someone else changed this while the page was open, so nothing was saved. "
            "{}, and bring over what should stay: saving again replaces it.",
            changes_link(self.latest, since=self.latest.number - 1),
        )


@contextmanager
def _faults_under_source() -> Iterator[None]:
    """A fault's path names a place in the JSON, not a field of the form."""
    try:
        yield
    except Invalid as refusal:
        raise Invalid({"source": refusal.detail}) from None


def _edit(request: HttpRequest, pk: int) -> HttpResponse:
    seed = get_object_or_404(Seed, pk=pk)
    latest = seed.latest

    def save(data: dict[str, Any]) -> str:
        with _faults_under_source():
            definition = parse_seed(data.pop("source"))
            actor, follows = Actor.staff(request), latest.number
            revise_seed(actor=actor, seed=seed, definition=definition, follows=follows, **data)
        return page_url(seed)

    lead = "Saving a change adds a draft. Members feel nothing of it until it is published."
    form = RevisionForm(latest, **bound(request))
    return form_page(request, form, save, title=f"Edit {seed}", lead=lead, submit="Save")


def _protectors(seeds: Any) -> list[Model]:
    """Other apps' rows that need these seeds."""
    try:
        Collector(using=DEFAULT_DB_ALIAS).collect(seeds)
    except ProtectedError as refusal:
        return sorted(refusal.protected_objects, key=str)
    return []


@admin.register(Seed)
class SeedAdmin(PageAdmin):
    list_display = ["name", "published_number", "draft", "created_at"]
    list_before_template = "formulas/parts/seed_tools.html"
    search_fields = ["name"]
    actions = ["suggest"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Seed]:
        drafts = Q(versions__published_at=None, versions__is_discarded=False)
        return Seed.objects.annotate(newest=Max("versions__number", filter=drafts)).order_by("-pk")

    def get_urls(self) -> list[URLPattern]:
        needs = ["formulas.change_seed"]
        edit = staff_path("<int:pk>/edit/", _edit, name="formulas_seed_edit", get=needs, post=needs)
        return [edit, *super().get_urls()]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("formulas.add_seed")

    def has_edit_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("formulas.change_seed")

    def page(self, request: HttpRequest, row: Seed) -> HttpResponse:
        return version_page(request, row.working)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(request, "add_seed")

        def save(data: dict[str, Any]) -> str:
            with _faults_under_source():
                definition = parse_seed(data.pop("source"))
                version = create_seed(
                    actor=Actor.staff(request), definition=definition, draft=True, **data
                )
            return page_url(version.seed)

        form = SeedForm(**bound(request))
        return form_page(request, form, save, title="Add a seed from JSON", submit="Save")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        runs = Run.objects.filter(version__seed__in=objs).select_related("version__seed", "dataset")
        return deleted_whole(objs, protected=runs[:20] or _protectors(objs))

    @admin.display(description="Newest draft")
    def draft(self, seed: Any) -> int | None:
        return int(seed.newest) if (seed.newest or 0) > (seed.published_number or 0) else None

    @admin.action(description="Suggest keywords for the selected seeds", permissions=["edit"])
    def suggest(self, request: HttpRequest, queryset: QuerySet[Seed]) -> None:
        for seed in queryset:
            last = Run.objects.filter(version__seed=seed, dataset__member=None).last()
            wanted = SeedOnDataset(
                version=seed.working.pk, dataset=last.dataset_id if last else None
            )
            enqueue(suggest_keywords_job, wanted, actor=Actor.staff(request))
        messages.success(request, "Queued. They will appear under Keyword suggestions.")
