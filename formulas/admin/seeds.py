from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Max, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html_join
from unfold.admin import ModelAdmin, TabularInline
from unfold.widgets import UnfoldAdminTextareaWidget

from formulas.admin.pages import PartAdmin, deleted_whole, link, list_url
from formulas.jobs import SeedOnDataset, suggest_keywords_job
from formulas.models import KeywordSuggestion, Run, Seed, SeedVersion
from formulas.seeds import add_version, create_seed, parse_seed
from formulas.suggestions import accept_keywords
from holistic.accounts.actors import SYSTEM, Actor
from holistic.errors import Invalid, Problem
from holistic.jobs.queue import enqueue
from holistic.staff.pages import ReadOnlyAdmin, json_block


class SeedForm(forms.ModelForm[Seed]):
    source = forms.CharField(
        label="Seed",
        widget=UnfoldAdminTextareaWidget({"rows": 24, "style": "font-family: monospace"}),
        help_text="JSON. Saving a change adds a version; earlier ones stay as they were.",
    )
    agenda = forms.CharField(
        required=False,
        widget=UnfoldAdminTextareaWidget({"rows": 8}),
        help_text="The written policy, if there is one. The seed is checked against it.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            latest = self.instance.latest
            self.initial.update(source=latest.source, agenda=latest.agenda)

    def clean(self) -> None:
        """A trial save that is undone, so the form refuses exactly what the API does."""
        if self.errors:
            return
        try:
            with transaction.atomic():
                self.store(SYSTEM)
                transaction.set_rollback(True)
        except Invalid as refusal:
            for path, faults in refusal.errors.items():
                self.add_error("source", f"{path}: {' '.join(faults)}")
        except Problem as problem:
            self.add_error(None, problem.detail)

    def store(self, actor: Actor) -> SeedVersion:
        definition = parse_seed(self.cleaned_data["source"])
        agenda = self.cleaned_data["agenda"].replace("\r\n", "\n")
        if not self.instance.pk:
            return create_seed(actor=actor, definition=definition, agenda=agenda)
        latest = self.instance.latest
        if agenda == latest.agenda.replace("\r\n", "\n").strip():
            agenda = latest.agenda
        if (definition, agenda) == (latest.definition, latest.agenda):
            return latest
        return add_version(actor=actor, seed=self.instance, definition=definition, agenda=agenda)


class VersionInline(TabularInline):
    model = SeedVersion
    fields = readonly_fields = ["author", "created_at"]
    ordering = ["-number"]
    max_num = 0
    can_delete = False
    show_change_link = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[SeedVersion]:
        return SeedVersion.objects.select_related("seed").order_by("-number")


@admin.register(Seed)
class SeedAdmin(ModelAdmin):
    form = SeedForm
    list_display = ["name", "version", "runs", "created_at"]
    search_fields = ["name"]
    actions = ["suggest"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Seed]:
        return Seed.objects.annotate(newest=Max("versions__number")).order_by("-pk")

    def get_fields(self, request: HttpRequest, obj: Seed | None = None) -> list[str]:
        if obj is None:
            return ["source", "agenda"]
        editable = ["source", "agenda"] if self.has_change_permission(request, obj) else []
        return ["name", "runs", "warnings", *editable]

    def get_readonly_fields(self, request: HttpRequest, obj: Seed | None = None) -> list[str]:
        return ["runs", "warnings"] if obj else []

    def get_inlines(self, request: HttpRequest, obj: Seed | None) -> list[type[TabularInline]]:
        return [VersionInline] if obj else []

    def save_model(self, request: HttpRequest, obj: Seed, form: SeedForm, change: bool) -> None:
        obj.pk = form.store(Actor.staff(request)).seed_id
        if change:
            obj.save(update_fields=["name"])
        obj.refresh_from_db()

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return deleted_whole(objs, protected=Run.objects.filter(version__seed__in=objs)[:20])

    def version(self, seed: Any) -> int:
        return int(seed.newest)

    def runs(self, seed: Seed) -> str:
        start = link(f"{reverse('admin:formulas_run_add')}?seed={seed.pk}", "Start a run")
        past = link(list_url(Run, version__seed=seed.pk), "Past runs")
        return format_html_join(" · ", "{}", [(start,), (past,)])

    def warnings(self, seed: Seed) -> str:
        return _warnings(seed.latest)

    @admin.action(description="Suggest keywords for the selected seeds", permissions=["change"])
    def suggest(self, request: HttpRequest, queryset: QuerySet[Seed]) -> None:
        for seed in queryset:
            last = Run.objects.filter(version__seed=seed, dataset__member=None).last()
            wanted = SeedOnDataset(
                version=seed.latest.pk, dataset=last.dataset_id if last else None
            )
            enqueue(suggest_keywords_job, wanted, actor=Actor.staff(request))
        messages.success(request, "Queued. They will appear under Keyword suggestions.")


@admin.register(SeedVersion)
class SeedVersionAdmin(PartAdmin):
    list_display = ["__str__", "author", "created_at"]
    list_select_related = ["seed"]
    search_fields = ["seed__name"]
    fields = [("seed", "number"), ("author", "created_at"), "warnings", "assumed", "agenda", "json"]

    def warnings(self, version: SeedVersion) -> str:
        return _warnings(version)

    @admin.display(description="Assumptions")
    def assumed(self, version: SeedVersion) -> str:
        return format_html_join("", "<p>{}</p>", [(line,) for line in version.assumptions]) or "-"

    @admin.display(description="JSON")
    def json(self, version: SeedVersion) -> str:
        return json_block(version.definition)


@admin.register(KeywordSuggestion)
class KeywordSuggestionAdmin(ReadOnlyAdmin):
    list_display = ["keyword", "seed", "documents"]
    list_select_related = ["seed"]
    ordering = ["seed", "pk"]
    actions = ["accept"]

    def has_accept_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("formulas.change_seed")

    @admin.action(description="Accept into a new version", permissions=["accept"])
    def accept(self, request: HttpRequest, queryset: QuerySet[KeywordSuggestion]) -> None:
        for seed in Seed.objects.filter(pk__in=queryset.values("seed")):
            keywords = [suggestion.keyword for suggestion in queryset.filter(seed=seed)]
            try:
                version = accept_keywords(actor=Actor.staff(request), seed=seed, keywords=keywords)
                messages.success(request, f"Added {version}.")
            except Problem as problem:
                messages.error(request, problem.detail)


def _warnings(version: SeedVersion) -> str:
    found = [(problem["path"], problem["message"]) for problem in version.problems]
    return format_html_join("", "<p><code>{}</code> {}</p>", found) or "None"
