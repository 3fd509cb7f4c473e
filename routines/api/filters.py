from django.db.models import QuerySet
from django_filters import rest_framework as filters

from routines.common.choices import CheckInStatus, Priority, TaskType, choices
from routines.models import Plan, PlanItem, TimeBlock


class PlanFilter(filters.FilterSet):  # type: ignore[misc]
    user_id = filters.CharFilter("member__user_id")
    date_from = filters.DateFilter("date", "gte")
    date_to = filters.DateFilter("date", "lte")

    class Meta:
        model = Plan
        fields = ["date", "source", "archetype", "readiness_mode", "parent_routine_id"]


class PartFilter(filters.FilterSet):  # type: ignore[misc]
    analysis_id = filters.UUIDFilter("plan_id")
    user_id = filters.CharFilter("plan__member__user_id")
    date = filters.DateFilter("plan__date")
    date_from = filters.DateFilter("plan__date", "gte")
    date_to = filters.DateFilter("plan__date", "lte")


class BlockFilter(PartFilter):
    class Meta:
        model = TimeBlock
        fields = ["zone_type"]


class TaskFilter(PartFilter):
    time_block_id = filters.UUIDFilter("block_id")
    task_type = filters.ChoiceFilter(choices=choices(TaskType))
    priority = filters.ChoiceFilter("priority_level", choices=choices(Priority))
    status = filters.ChoiceFilter("check_in_status", choices=choices(CheckInStatus))
    is_flagged = filters.BooleanFilter(method="by_flags")

    def by_flags(self, tasks: QuerySet[PlanItem], name: str, wanted: bool) -> QuerySet[PlanItem]:
        return tasks.exclude(flags=[]) if wanted else tasks.filter(flags=[])

    class Meta:
        model = PlanItem
        fields = ["is_completed", "is_pinned"]
