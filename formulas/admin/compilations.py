import json
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from unfold.decorators import display

from formulas.admin.pages import (
    PageAdmin,
    bound,
    changes_link,
    deleted_whole,
    form_page,
    page_url,
    require,
    row_page,
)
from formulas.compiling.approaches import Approach
from formulas.demo import EXAMPLES
from formulas.models import Compilation, CompilationStep, Seed
from formulas.seeds.compile_job import start_compile
from holistic.accounts.actors import Actor
from holistic.llm import gateway
from holistic.text.sanitize import loads_storable

_APPROACHES = [
    (Approach.PLAN_AND_ACT.value, "Plan and act: 3 model calls"),
    (Approach.REACT.value, "ReAct: up to 10 calls, a few sentences each"),
    (Approach.REFLEXION.value, "Reflexion: 4 to 10 calls, with self-critique"),
]


class CompileForm(forms.Form):
    agenda = forms.CharField(strip=False, widget=forms.Textarea({"rows": 22}))
    seed = forms.ModelChoiceField(Seed.objects.all(), required=False, widget=forms.HiddenInput)
    follows = forms.IntegerField(required=False, widget=forms.HiddenInput({"data-seen": True}))

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        outline = (Approach.OUTLINE.value, "Outline: no model call")
        if gateway.configured("judging"):
            usual = ("", "As an outline if it is one, and otherwise plan and act")
            choices = [usual, outline, *_APPROACHES]
            advice = "A model may make up to 3 more calls, for fixes."
        else:
            choices, advice = [outline], "No model is set, so the agenda must be an outline."
        self.fields["approach"] = forms.ChoiceField(
            required=False, choices=choices, help_text=advice
        )

    def clean(self) -> None:
        """Refuse an edit of an older version once, and show what it would undo."""
        seed, follows = self.cleaned_data.get("seed"), self.cleaned_data.get("follows")
        if seed and follows and (latest := seed.latest).number != follows:
            self.data = {**dict(self.data.items()), "follows": latest.number}
            said = (
                "{} saved version {} while you were editing version {}, so nothing was compiled. "
                "Your text is below. {}, and bring over what should stay: "
                "compiling again replaces it."
            )
            link = changes_link(latest, since=follows)
            self.add_error(None, format_html(said, latest.author, latest.number, follows, link))


def steps_of(compilation: Compilation) -> list[tuple[CompilationStep, str]]:
    return [(step, _indented(step.content)) for step in compilation.steps.all()]


def _indented(content: str) -> str:
    try:
        return json.dumps(loads_storable(content), indent=2, ensure_ascii=False)
    except (ValueError, RecursionError):
        return content


@admin.register(Compilation)
class CompilationAdmin(PageAdmin):
    list_display = ["__str__", "state", "approach", "version", "created_at"]
    list_filter = ["approach"]
    search_fields = ["agenda"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Compilation]:
        return Compilation.objects.select_related("job", "version__seed").order_by("-pk")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("formulas.add_seed")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        running = [each for each in objs if each.status == "running"]
        return deleted_whole(objs, protected=running)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """With `?seed=`, the agenda is that seed's, and compiles to its next version."""
        require(request, "add_seed", "view_compilation")

        def start(data: dict[str, Any]) -> str:
            if data["seed"]:
                require(request, "change_seed")
            data["agenda"] = data["agenda"].replace("\r\n", "\n")
            job = start_compile(actor=Actor.staff(request), draft=True, **data)
            return page_url(Compilation.objects.get(job=job))

        asked = request.GET.get("seed", "")
        seed = Seed.objects.filter(pk=asked).first() if asked.isdecimal() else None
        initial = (
            {"seed": seed, "agenda": seed.working.agenda, "follows": seed.latest.number}
            if seed
            else {}
        )
        return form_page(
            request,
            CompileForm(**bound(request), initial=initial),
            start,
            title=f"Revise {seed}" if seed else "Write an agenda",
            template="agenda",
            submit="Compile",
            example=(EXAMPLES / "overtraining.md").read_text(encoding="utf-8"),
        )

    def page(self, request: HttpRequest, row: Compilation) -> HttpResponse:
        """Show progress, or the failure beside the agenda. A success leads to the seed's page."""
        if row.version:
            return redirect(page_url(row.version))
        asked = row.job.input if row.job else {}
        form = CompileForm(initial={**asked, "agenda": row.agenda, "approach": row.approach})
        form.fields["agenda"].widget.attrs["aria-invalid"] = "true" if row.error else "false"
        context = {"steps": steps_of(row), "error": row.error.removeprefix("agenda: ")}
        return row_page(request, row, "compilation", compilation=row, form=form, **context)

    @display(
        description="Status", label={"Compiled": "success", "Failed": "danger", "Running": "info"}
    )
    def state(self, compilation: Compilation) -> str:
        return compilation.status.capitalize()
