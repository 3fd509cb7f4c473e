from typing import Any
from zoneinfo import ZoneInfo

from django.contrib import admin, messages
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.forms import BaseInlineFormSet, ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from unfold.admin import ModelAdmin, TabularInline
from unfold.views import ChangeList

from holistic.accounts.actors import Actor
from holistic.database.restarts import restartable
from holistic.errors import WHOLE_INPUT, Invalid, Problem
from holistic.jobs.models import Job
from routines.admin.day_editor.urls import urlpatterns as editor_urls
from routines.admin.plan_forms import NewPlanForm, PlanForm
from routines.admin.plan_inline_forms import BlockForm, PageRows, TaskForm
from routines.admin.replanning import replan_once
from routines.models import Plan, PlanItem, PlanRevision, TimeBlock
from routines.planning.jobs import request_plan
from routines.planning.requests import Replan
from routines.plans.editing.operations import delete_plan, editing
from routines.plans.editing.undo_and_restore import restore_revision, revision_of, state_at
from routines.plans.fact_quotes import Quotes

REFUSAL = "routines.refusal"


class BlockInline(TabularInline):
    model = TimeBlock
    form = BlockForm
    formset = PageRows
    fields = list(BlockForm.declared_fields)
    extra = 0
    can_delete = False
    hide_title = True

    def has_add_permission(self, request: HttpRequest, obj: Plan | None = None) -> bool:
        return False

    def get_fields(self, request: HttpRequest, obj: Plan | None = None) -> list[str]:
        editable = _may_edit(request) and self.has_change_permission(request, obj)
        return self.fields if editable else ["name", "zone_type", "time_range", "purpose"]


class TaskInline(TabularInline):
    model = PlanItem
    form = TaskForm
    formset = PageRows
    fields = list(TaskForm.declared_fields)
    ordering = ["block__block_order", "task_order_in_block"]
    extra = 0
    hide_title = True

    def get_fields(self, request: HttpRequest, obj: Plan | None = None) -> list[str]:
        if _may_edit(request) and self.has_change_permission(request, obj):
            return self.fields
        return [
            *("scheduled_time", "scheduled_end_time", "task_title", "task_description"),
            *("task_type", "priority_level", "check_in_status"),
        ]


class RevisionInline(TabularInline):
    model = PlanRevision
    fields = readonly_fields = ["number", "created_at", "author", "summary"]
    extra = max_num = 0
    can_delete = False
    hide_title = True
    tab = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[PlanRevision]:
        return PlanRevision.objects.defer(*PlanRevision.CONTENTS)

    def has_change_permission(self, request: HttpRequest, obj: Plan | None = None) -> bool:
        return False


def _may_edit(request: HttpRequest) -> bool:
    return request.user.has_perm("routines.change_plan")


def _editor_url(plan: Plan) -> str:
    return reverse("admin:routines_day", args=[plan.member_id, plan.date])


class PlanList(ChangeList):
    def url_for_result(self, result: Plan) -> str:
        return _editor_url(result)


@admin.register(Plan)
class PlanAdmin(ModelAdmin):
    list_display = ["date", "member", "archetype", "readiness_mode", "source", "done", "revision"]
    list_display_links = ["date", "member"]
    list_filter = ["source", "readiness_mode", "archetype"]
    list_select_related = ["member"]
    search_fields = ["member__user_id", "member__name"]
    date_hierarchy = "date"
    ordering = ["-date", "member_id"]
    autocomplete_fields = ["member"]
    actions = ["replan"]
    compressed_fields = True

    def get_urls(self) -> list[URLPattern]:
        return [*editor_urls, *super().get_urls()]

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[PlanList]:
        return PlanList

    def get_queryset(self, request: HttpRequest) -> QuerySet[Plan]:
        # Subqueries count for one page of plans; a join would count for every plan first.
        tasks = PlanItem.objects.filter(plan=OuterRef("pk")).order_by().values("plan")
        return Plan.objects.annotate(
            task_count=Subquery(tasks.annotate(n=Count("pk")).values("n")),
            done_count=Subquery(tasks.annotate(n=Count("pk", Q(is_completed=True))).values("n")),
        )

    def get_form(
        self, request: HttpRequest, obj: Plan | None = None, change: bool = False, **kwargs: Any
    ) -> type[ModelForm[Plan]]:
        kwargs["form"] = PlanForm if obj else NewPlanForm
        form: Any = super().get_form(request, obj, change, **kwargs)
        form.refusal = request.META.get(REFUSAL)
        return form  # type: ignore[no-any-return]

    def get_readonly_fields(self, request: HttpRequest, obj: Plan | None = None) -> list[str]:
        if obj is None:
            return []
        extra = ["shaped_by"] * bool(obj.influences) + ["warned"] * bool(
            obj.warnings or obj.fit_warnings
        )
        return ["about", "ready", *extra]

    def get_fields(self, request: HttpRequest, obj: Plan | None = None) -> list[str]:
        if obj is None:
            return ["member", "date", "days", "style", "readiness"]
        editable = ["restore", "seen_revision", "page_key"] if _may_edit(request) else []
        return [*self.get_readonly_fields(request, obj), *editable]

    def get_inlines(self, request: HttpRequest, obj: Plan | None) -> list[type[TabularInline]]:
        return [BlockInline, TaskInline, RevisionInline] if obj else []

    def get_formset_kwargs(
        self, request: HttpRequest, obj: Plan, inline: Any, prefix: str
    ) -> dict[str, Any]:
        kwargs: dict[str, Any] = super().get_formset_kwargs(request, obj, inline, prefix)
        if not isinstance(inline, RevisionInline):
            given = {"refusal": request.META.get(REFUSAL), "tz": ZoneInfo(obj.timezone)}
            kwargs["form_kwargs"] = given
        return kwargs

    @restartable
    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Problem as refusal:
            # The save was rolled back. This time the forms show why, with what was typed.
            request.META[REFUSAL] = refusal
            return super().changeform_view(request, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Plan, form: Any, change: bool) -> None:
        if not change:
            actor, now = Actor.staff(request), timezone.now()
            _report(
                request, request_plan(actor=actor, member=obj.member, order=form.order, now=now)
            )

    def save_related(
        self, request: HttpRequest, form: Any, formsets: list[Any], change: bool
    ) -> None:
        if not change:
            return
        rows = [row for formset in formsets for row in _edited_rows(formset)]
        actor, plan = Actor.staff(request), form.instance
        # The forms were checked against this revision, though the page may show an earlier one.
        checked, shown = plan.revision, form.cleaned_data["seen_revision"]
        if number := form.cleaned_data["restore"]:
            if rows:
                raise Invalid({WHOLE_INPUT: "Go back to a revision or edit this one, not both."})
            restore_revision(actor=actor, plan=plan, number=int(number), seen_revision=checked)
            return
        with editing(actor=actor, plan=plan, now=timezone.now(), seen_revision=checked) as editor:
            for row in rows:
                row.apply(editor, lambda: state_at(revision_of(plan, shown)))

    def delete_model(self, request: HttpRequest, obj: Plan) -> None:
        delete_plan(plan=obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Plan]) -> None:
        # Members are locked in one order.
        for plan in queryset.order_by("member_id"):
            delete_plan(plan=plan)

    def construct_change_message(self, *args: Any, **kwargs: Any) -> str:
        return "See the plan's revisions."

    def response_add(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:routines_plan_changelist")

    @admin.action(description="Plan again, keeping what people touched", permissions=["change"])
    def replan(self, request: HttpRequest, queryset: QuerySet[Plan]) -> None:
        actor, now = Actor.staff(request), timezone.now()
        for plan in queryset:
            _report(request, replan_once(actor=actor, plan=plan, replan=Replan(), now=now))

    @admin.display(description="Done")
    def done(self, plan: Any) -> str:
        return f"{plan.done_count or 0} of {plan.task_count or 0}"

    @admin.display(description="Plan")
    def about(self, plan: Plan) -> str:
        source = plan.get_source_display().lower()
        text = '{}. Source: {}. Times are in {}. <a class="underline" href="{}">{}</a>.'
        link = _editor_url(plan), "Open in the day editor"
        return format_html(text, plan.archetype, source, plan.timezone, *link)

    @admin.display(description="Readiness")
    def ready(self, plan: Plan) -> str:
        return f"{plan.readiness_mode}. {plan.readiness_reason}"

    @admin.display(description="Shaped by")
    def shaped_by(self, plan: Plan) -> str:
        return format_html_join(
            "", "<p>{}</p>", ([each["text"]] for each in _spelled(plan, "influences"))
        )

    @admin.display(description="Warnings")
    def warned(self, plan: Plan) -> str:
        warnings = [*(each["message"] for each in plan.fit_warnings), *_spelled(plan, "warnings")]
        return format_html_join("", "<p>{}</p>", ([warning] for warning in warnings))


def _spelled(plan: Plan, field: str) -> Any:
    stored = {field: getattr(plan, field)}
    return Quotes([plan.member_id], [stored]).spell_out(stored)[field]


def _edited_rows(formset: "BaseInlineFormSet[Any, Plan, Any]") -> list[BlockForm | TaskForm]:
    return [row for row in formset if isinstance(row, BlockForm | TaskForm) and row.has_changed()]


def _report(request: HttpRequest, job: Job) -> None:
    link = reverse("admin:jobs_job_change", args=[job.pk])
    text = 'Planning for {} has started. <a class="underline" href="{}">Follow the job</a>.'
    messages.success(request, format_html(text, job.member, link))
