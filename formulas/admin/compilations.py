import json
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from unfold.decorators import display
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from formulas.admin.pages import deleted_whole, form_page, link, page_url, posted, require
from formulas.compiling import Approach
from formulas.compiling.job import start_compile
from formulas.models import Compilation
from holistic.accounts.actors import Actor
from holistic.staff.pages import ReadOnlyAdmin
from holistic.text import loads_storable

REFRESH_SECONDS = 3


class CompileForm(forms.Form):
    agenda = forms.CharField(
        strip=False,
        widget=UnfoldAdminTextareaWidget({"rows": 20}),
        help_text="The policy, in plain words or as a Markdown outline.",
    )
    approach = forms.ChoiceField(
        required=False,
        widget=UnfoldAdminSelectWidget,
        choices=[
            ("", "Plan and act if a model is set, otherwise outline"),
            (Approach.OUTLINE.value, "Outline: no model; needs a Markdown outline"),
            (Approach.PLAN_AND_ACT.value, "Plan and act: 3 model calls"),
            (Approach.REACT.value, "ReAct: up to 10 calls, one edit each"),
            (Approach.REFLEXION.value, "Reflexion: 7 or 10 calls, with self-critique"),
        ],
    )


@admin.register(Compilation)
class CompilationAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "state", "approach", "version", "created_at"]
    list_filter = ["approach"]
    search_fields = ["agenda"]
    ordering = ["-pk"]
    fields = ["state", "approach", "created_at", "outcome", "story"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Compilation]:
        return Compilation.objects.select_related("job", "version__seed")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("formulas.add_seed")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        running = [each for each in objs if each.status == "running"]
        return deleted_whole(objs, protected=running)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(request, "add_seed", "view_compilation")

        def start(data: dict[str, Any]) -> str:
            job = start_compile(actor=Actor.staff(request), **data)
            return page_url(Compilation.objects.get(job=job))

        form = CompileForm(**posted(request))
        return form_page(self, request, form, start, title="Compile an agenda", submit="Compile")

    def render_change_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response: HttpResponse = super().render_change_form(request, *args, **kwargs)
        if kwargs["obj"].status == "running":
            response["Refresh"] = REFRESH_SECONDS
        return response

    @display(
        description="Status", label={"Compiled": "success", "Failed": "danger", "Running": "info"}
    )
    def state(self, compilation: Compilation) -> str:
        return compilation.status.capitalize()

    def outcome(self, compilation: Compilation) -> str:
        if compilation.version:
            return link(page_url(compilation.version), compilation.version)
        if compilation.job and not compilation.error:
            return link(page_url(compilation.job), "See the job")
        return compilation.error or "-"

    @admin.display(description="Steps")
    def story(self, compilation: Compilation) -> str:
        steps = [(step, _indented(step.content)) for step in compilation.steps.all()]
        context = {"compilation": compilation, "steps": steps}
        return render_to_string("formulas/compilation_steps.html", context)


def _indented(content: str) -> str:
    try:
        return json.dumps(loads_storable(content), indent=2, ensure_ascii=False)
    except (ValueError, RecursionError):
        return content
