"""What apps are told about plans and their tasks."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef

from holistic.accounts.models import Member
from holistic.accounts.practice_members import real_members
from holistic.events.models import Event
from holistic.events.recording import record_event
from holistic.events.types import EventType
from holistic.jobs.periodic import continuous
from routines.models import Plan, PlanItem
from routines.plans.state import PlanState

# After an outage, a reminder is sent this late at most.
LATEST_REMINDER = timedelta(minutes=30)


def record_plan_event(kind: EventType, plan: Plan) -> None:
    data = {"plan_id": plan.pk, "date": plan.date, "revision": plan.revision}
    record_event(kind, member=plan.member, data=data)


def record_changes(plan: Plan, old: PlanState | None, new: PlanState) -> None:
    """The check-ins that come with a new plan are history, as in an import, and are not news."""
    record_plan_event(EventType.PLAN_UPDATED if old else EventType.PLAN_CREATED, plan)
    before = {task.id: task.check_in for task in old.tasks()} if old else {}
    for task in new.tasks():
        if before.get(task.id, task.check_in) != task.check_in:
            data = {"task_id": task.id, "plan_id": plan.pk, "status": task.status or None}
            record_event(EventType.TASK_CHECKED_IN, member=plan.member, data=data)


@continuous("reminders", seconds=2)
def announce_due_tasks(now: datetime) -> None:
    """It reads the tasks as they stand, so there is no timer to move or cancel with a task."""
    announced = Event.objects.filter(
        type=EventType.TASK_DUE, subject=OuterRef("pk"), created_at__gte=OuterRef("starts_at")
    )
    due = PlanItem.objects.filter(
        ~Exists(announced),
        starts_at__range=(now - LATEST_REMINDER, now),
        check_in_status="",
        is_completed=False,
    )
    members = real_members().filter(is_active=True, pk__in=due.values("plan__member"))
    for pk in list(members.values_list("pk", flat=True)):
        with transaction.atomic():
            # A member whose data is being changed is left for the next look, and delays nobody.
            free = Member.objects.select_for_update(no_key=True, skip_locked=True)
            if member := free.filter(pk=pk, is_active=True).first():
                tasks = due.filter(plan__member=member).order_by("starts_at")
                for task in list(tasks.values_list("pk", "plan", "starts_at")):
                    _announce(member, *task)


def _announce(member: Member, task_id: UUID, plan_id: UUID, starts_at: datetime | None) -> None:
    data = {"task_id": task_id, "plan_id": plan_id, "starts_at": starts_at}
    record_event(EventType.TASK_DUE, member=member, data=data, subject=task_id)
