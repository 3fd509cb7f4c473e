import json
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from formulas.models import Example, SeedVersion
from formulas.seeds.examples import check_example, save_example, try_example
from formulas.seeds.renames import FieldNames, history_of
from holistic.accounts.actors import Actor
from holistic.errors import Invalid
from holistic.staff.pages import EditAdmin


class ExampleForm(forms.ModelForm[Example]):
    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        data["rows"], data["context"] = data["rows"] or [], data["context"] or {}
        try:
            check_example(Example(pk=self.instance.pk, **data))
        except Invalid as refusal:
            for path, faults in refusal.errors.items():
                name = path.partition("[")[0]
                self.add_error(name, " ".join([f"{path}:"] * (name != path) + faults))


@admin.register(Example)
class ExampleAdmin(EditAdmin):
    form = ExampleForm
    fields = ["seed", "name", "rows", "verdict", "as_of", "context"]
    list_display = ["name", "seed", "verdict", "latest_version"]
    list_filter = ["seed"]
    list_per_page = 25
    search_fields = ["name", "seed__name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Example]:
        return Example.objects.select_related("seed").order_by("-pk")

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        """A seed's page links here with the rows that were tried."""
        initial: dict[str, Any] = {"as_of": timezone.localdate()}
        initial |= super().get_changeform_initial_data(request)
        for name in {"rows", "context"} & set(initial):
            with suppress(ValueError, RecursionError):
                initial[name] = json.loads(initial[name])
        return initial

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Each seed's latest version is loaded once for the page."""
        page = super().get_changelist_instance(request)
        newer = SeedVersion.objects.filter(seed=OuterRef("seed"), number__gt=OuterRef("number"))
        seeds = {example.seed_id for example in page.result_list}
        latest = SeedVersion.objects.filter(~Exists(newer), seed__in=seeds)
        history = history_of(seeds)
        names = {version.seed_id: FieldNames(version, history) for version in latest}
        for example in page.result_list:
            example.failure = try_example(example, names[example.seed_id]).failure
        return page

    def save_model(self, request: HttpRequest, obj: Example, form: Any, change: bool) -> None:
        save_example(actor=Actor.staff(request), example=obj)

    def latest_version(self, example: Any) -> str:
        return f"Fails. {example.failure}" if example.failure else "Passes"
