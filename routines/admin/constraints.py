"""Members' constraints with their limits: a list, a page to settle one, and their alerts."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils import timezone
from unfold.views import ChangeList

from holistic.accounts.actors import Actor
from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.alerts.models import Alert
from holistic.alerts.sources import Details, alert_source
from holistic.errors import Invalid
from holistic.staff.pages import UndeletableAdmin, choice_filter
from holistic.staff.panels import MEMBER
from holistic.staff.views import staff_page, staff_path
from memory.facts.editing import forget_fact
from memory.models import Fact
from routines.admin.limits_form import LimitsForm
from routines.constraints import NOTICE, alerts
from routines.constraints.editing import set_limits, standing_of
from routines.constraints.names import unknown_names
from routines.constraints.queries import current_table, standings_in
from routines.models import MemberConstraint, PlanItem
from routines.plans import constraint_flags

VIEW, SETTLE = "routines.view_memberconstraint", "routines.change_memberconstraint"
MOST_FLAGS_SHOWN = 10


def _page(request: HttpRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(Member, facts=pk)
    if request.method == "GET":
        fact = get_object_or_404(Fact, pk=pk)
        return _shown(request, fact, LimitsForm(standing_of(fact)))
    with member_transaction(member):
        fact = get_object_or_404(Fact, pk=pk)
        form = LimitsForm(standing_of(fact), request.POST)
        try:
            if form.is_valid():
                set_limits(actor=Actor.staff(request), fact=fact, limits=form.limits)
        except Invalid as invalid:
            form.add_error(None, invalid.errors["hours"][0])
    if form.errors:
        return _shown(request, fact, form)
    admin.site.get_model_admin(Fact).log_change(request, fact, "Set its limits.")
    messages.success(request, "The limits are saved, and plans will follow them.")
    if unknown := ", ".join(unknown_names(form.limits, current_table())):
        messages.warning(request, f"The table lacks {unknown}, so only that name is looked for.")
    return redirect("admin:member", member.pk)


def _shown(request: HttpRequest, fact: Fact, form: LimitsForm) -> HttpResponse:
    asked = alerts.alerts_about(fact.member, alerts.REQUEST).open().filter(source_id=str(fact.pk))
    context = {
        "fact": fact,
        "standing": standing_of(fact),
        "form": form,
        "was_asked": asked.exists(),
        "notice": NOTICE,
        "opts": MemberConstraint._meta,
    }
    return staff_page(request, "routines/constraint.html", "Limits of a constraint", context)


def _remove(request: HttpRequest, pk: int) -> HttpResponse:
    fact = get_object_or_404(Fact, pk=pk)
    admin.site.get_model_admin(Fact).log_deletions(request, Fact.objects.filter(pk=pk))
    forget_fact(fact=fact, now=timezone.now(), by_staff=True)
    messages.success(request, "The constraint is removed.")
    return redirect("admin:member", fact.member_id)


BY_STATUS = choice_filter(
    "status",
    "status",
    needs_review=("Needs review", Q(review__is_due=True)),
    understood=("Understood", Q(review__is_due=False)),
)


class ListWithLimits(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        facts = Fact.objects.filter(pk__in=[row.pk for row in self.result_list])
        found = {each.id: each for each in standings_in(facts)}
        for row in self.result_list:
            row.standing = found.get(row.pk)


@admin.register(MemberConstraint)
class ConstraintAdmin(UndeletableAdmin):
    list_display = ["constraint", "member", "is_understood", "limits", "set_by_staff"]
    list_select_related = ["member"]
    list_filter = [BY_STATUS]
    list_before_template = "routines/panels/limits_notice.html"
    search_fields = ["key", "value", "=member__user_id", "member__name"]
    ordering = ["-id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        binding = Q(category="constraint") | Q(review__isnull=False)
        return MemberConstraint.objects.filter(binding, replaced_at=None)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return ListWithLimits

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"notice": NOTICE})

    def get_urls(self) -> list[URLPattern]:
        may_remove = [SETTLE, "memory.delete_fact"]
        return [
            staff_path("<int:pk>/change/", _page, name="constraint", get=[VIEW], post=[SETTLE]),
            staff_path("<int:pk>/remove/", _remove, name="constraint_remove", post=may_remove),
            *super().get_urls(),
        ]

    def constraint(self, row: MemberConstraint) -> str:
        return f"{row.key}: {row.value}"

    @admin.display(description="Understood", boolean=True)
    def is_understood(self, row: Any) -> bool:
        return not (row.standing and row.standing.doubt)

    def limits(self, row: Any) -> str:
        return str(row.standing.limits if row.standing else "no limits").capitalize()


@alert_source(alerts.SOURCE, permission=VIEW)
def constraint_details(request: HttpRequest, found: list[Alert]) -> dict[str, Details]:
    facts = Fact.objects.current().filter(pk__in=[alert.source_id for alert in found])
    may_settle = request.user.has_perm(SETTLE)
    return {
        str(fact.pk): Details(
            quote=f"{fact.key}: {fact.value}",
            action="Review its limits" if may_settle else "See its limits",
            url=reverse("admin:constraint", args=[fact.pk]),
            settles=may_settle,
        )
        for fact in facts
    }


@alert_source(constraint_flags.SOURCE, permission="routines.view_plan")
def task_details(request: HttpRequest, found: list[Alert]) -> dict[str, Details]:
    tasks = PlanItem.objects.filter(pk__in=[alert.source_id for alert in found])
    return {
        str(task.pk): Details(
            quote=" ".join(flag["message"] for flag in task.flags) or task.task_title,
            action="Open that day",
            url=reverse("admin:routines_day", args=[task.plan.member_id, task.plan.date]),
        )
        for task in tasks.select_related("plan")
    }


@MEMBER.add("routines/panels/constraints.html", permission=VIEW, order=25)
def constraints_panel(request: HttpRequest, member: Member, **_: Any) -> dict[str, Any] | None:
    if not (standings := standings_in(member.facts.all())):
        return None
    flagged = PlanItem.objects.filter(plan__member=member).exclude(flags=[]).select_related("plan")
    may_see_plans = request.user.has_perm("routines.view_plan")
    return {
        "constraints": [each.constraint for each in standings],
        "flagged": flagged.order_by("-plan__date", "starts_at")[:MOST_FLAGS_SHOWN]
        if may_see_plans
        else [],
        "notice": NOTICE,
    }
