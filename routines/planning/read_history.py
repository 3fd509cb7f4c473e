"""Reads the tasks of the days around those being planned."""

from collections.abc import Iterator
from datetime import date, timedelta

from django.db.models import Q

from holistic.accounts.models import Member
from routines.catalog.history import REMOVED, History, TaskRecord
from routines.common.weekdays import week_of
from routines.models import PlanItem
from routines.plans.state import PlanState, RemovedTask

WINDOW = timedelta(days=14)
COLUMNS = (
    *("id", "task_title", "activity", "commitment_id", "starts_at", "check_in_status"),
    *("check_in_rating", "check_in_notes", "is_pinned", "task_type", "effort"),
)


def read_history(member: Member, first: date, last: date, today: date) -> History:
    """From two weeks before the first day, and the real last two if that is far ahead."""
    latest = min(first, today)
    around = Q(date__range=(first - WINDOW, week_of(last)[-1] + timedelta(1)))
    plans = member.plans.filter(around | Q(date__range=(latest - WINDOW, latest)))
    rows = list(plans.values_list("pk", "date", "removed"))
    records = {pk: [_gone(RemovedTask(**each)) for each in removed] for pk, _, removed in rows}
    tasks = PlanItem.objects.filter(plan__in=list(records)).order_by("starts_at")
    for plan_id, *values in tasks.values_list("plan", *COLUMNS):
        records[plan_id].append(TaskRecord(*values))
    return History({day: records[pk] for pk, day, _ in rows})


def records_of(state: PlanState) -> Iterator[TaskRecord]:
    yield from map(_gone, state.removed)
    for task in state.tasks():
        rating, notes = (task.check_in.rating, task.check_in.notes) if task.check_in else (None, "")
        yield TaskRecord(
            *(task.id, task.title, task.activity, task.commitment_id, task.starts_at, task.status),
            *(rating, notes, task.is_pinned, task.task_type, task.effort),
        )


def _gone(task: RemovedTask) -> TaskRecord:
    return TaskRecord(
        task.id, task.title, task.activity, task.commitment_id, task.starts_at, REMOVED
    )
