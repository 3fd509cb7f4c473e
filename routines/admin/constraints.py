"""How each member's constraints are checked, so that staff can see one that has no group."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from unfold.views import ChangeList

from holistic.accounts.models import Member
from holistic.staff.pages import ReadOnlyAdmin
from holistic.staff.panels import MEMBER
from routines.constraints import NOTICE
from routines.constraints.queries import checker_for, checker_of
from routines.models import MemberConstraint, PlanItem

MOST_FLAGS_SHOWN = 10


class GroupFilter(admin.SimpleListFilter):
    title = "term group"
    parameter_name = "grouped"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("no", "Has no group"), ("yes", "Has a group")]

    def queryset(
        self, request: HttpRequest, queryset: QuerySet[MemberConstraint]
    ) -> QuerySet[MemberConstraint]:
        if not self.value():
            return queryset
        checker = checker_of(queryset)
        loose = [each.id for each in checker.constraints if not checker.groups_of(each)]
        return (queryset.filter if self.value() == "no" else queryset.exclude)(pk__in=loose)


class CheckedList(ChangeList):
    """One checker serves the whole page."""

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        checker = checker_of(self.result_list)
        for row, constraint in zip(self.result_list, checker.constraints, strict=True):
            row.has_group = bool(checker.groups_of(constraint))
            row.checked = checker.describe(constraint)


@admin.register(MemberConstraint)
class ConstraintAdmin(ReadOnlyAdmin):
    list_display = ["member", "constraint", "has_group", "checked", "stated_at"]
    list_display_links = None
    list_select_related = ["member"]
    list_filter = [GroupFilter]
    list_before_template = "routines/panels/word_check.html"
    search_fields = ["key", "value", "=member__user_id", "member__name"]
    fields = ["member", "key", "value"]
    ordering = ["-id"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return CheckedList

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"notice": NOTICE})

    def constraint(self, row: MemberConstraint) -> str:
        address = reverse("admin:memory_fact_change", args=[row.pk])
        link = '<a class="text-primary-600 dark:text-primary-500" href="{}">{}: {}</a>'
        return format_html(link, address, row.key, row.value)

    @admin.display(boolean=True)
    def has_group(self, row: Any) -> bool:
        return bool(row.has_group)

    @admin.display(description="How it is checked")
    def checked(self, row: Any) -> str:
        return str(row.checked)


@MEMBER.add("routines/panels/constraints.html", permission="memory.view_fact", order=25)
def constraints_panel(request: HttpRequest, member: Member, **_: Any) -> dict[str, Any] | None:
    checker = checker_for(member)
    if not checker.constraints:
        return None
    flagged = PlanItem.objects.filter(plan__member=member).exclude(flags=[]).select_related("plan")
    may_see_plans = request.user.has_perm("routines.view_plan")
    return {
        "constraints": [
            (c, checker.groups_of(c), checker.describe(c)) for c in checker.constraints
        ],
        "flagged": flagged.order_by("-plan__date", "starts_at")[:MOST_FLAGS_SHOWN]
        if may_see_plans
        else [],
        "notice": NOTICE,
    }
