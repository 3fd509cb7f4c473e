"""The types of event. docs/events.md says what each one's `data` holds."""

from enum import StrEnum


class EventType(StrEnum):
    PLAN_CREATED = "plan.created"
    PLAN_UPDATED = "plan.updated"
    PLAN_DELETED = "plan.deleted"
    TASK_CHECKED_IN = "task.checked_in"
    TASK_DUE = "task.due"
    ALERT_OPENED = "alert.opened"
    ALERT_RESOLVED = "alert.resolved"
    MESSAGE_CREATED = "message.created"
    MESSAGE_UPDATED = "message.updated"
    MESSAGE_DELETED = "message.deleted"
    MESSAGE_READ = "message.read"
    JOB_FINISHED = "job.finished"


# A member's key never sees these, even when they are about that member.
FOR_STAFF = [EventType.ALERT_OPENED, EventType.ALERT_RESOLVED]
