"""A member's plans as an iCalendar feed."""

import re
from datetime import date, timedelta

from icalendar import Alarm, Calendar, Event, vDuration, vText

from holistic.accounts.models import Member
from holistic.text.sanitize import printable
from routines.common.choices import Origin
from routines.models import Plan, PlanItem

MAX_FEED_DAYS = 120
UID_SUFFIX = "@tasks.holistic"
PRIORITIES = {"high": 1, "medium": 5, "low": 9}
REFRESH = timedelta(hours=1)
REMIND_BEFORE = timedelta(minutes=10)


class _Text(vText):
    """icalendar's own escaping turns a backslash and N, as in a Windows path, into a line break."""

    def to_ical(self) -> bytes:
        return re.sub(r"([\\,;])", r"\\\1", self).replace("\n", "\\n").encode()


def feed_of(member: Member, *, first: date = date.min, last: date = date.max) -> bytes:
    """The timed tasks of the latest plans between two dates, with their times in UTC."""
    dated = Plan.objects.filter(member=member, date__range=(first, last)).order_by("-date")
    plans = {plan.pk: plan for plan in dated.only("revision", "updated_at")[:MAX_FEED_DAYS]}
    timed = PlanItem.objects.filter(plan__in=plans, starts_at__isnull=False, ends_at__isnull=False)
    calendar = Calendar()
    calendar.add("VERSION", "2.0")
    calendar.add("PRODID", "-//Holistic//Routines//EN")
    calendar.add("NAME", " ".join(printable(f"Routine for {member}").split()))
    calendar.add("X-WR-CALNAME", calendar["NAME"])
    calendar.add("REFRESH-INTERVAL", vDuration(REFRESH), {"VALUE": "DURATION"})
    for task in timed.order_by("starts_at", "pk"):
        calendar.add_component(_event(task, plans[task.plan_id]))
    return bytes(calendar.to_ical())


def _event(task: PlanItem, plan: Plan) -> Event:
    event = Event()
    event.add("UID", f"{task.id}{UID_SUFFIX}")
    event.add("SEQUENCE", plan.revision)
    event.add("DTSTAMP", plan.updated_at)
    event.add("DTSTART", task.starts_at)
    event.add("DTEND", task.ends_at)
    event.add("SUMMARY", _Text(printable(task.task_title)))
    if task.task_description:
        event.add("DESCRIPTION", _Text(printable(task.task_description)))
    event.add("CATEGORIES", [printable(task.task_type)])
    event.add("PRIORITY", PRIORITIES.get(task.priority_level, 0))
    event.add("TRANSP", "TRANSPARENT" if task.origin == Origin.SUGGESTION else "OPAQUE")
    if task.origin == Origin.COMMITMENT and not task.check_in_status:
        event.add_component(_reminder(task))
    return event


def _reminder(task: PlanItem) -> Alarm:
    """A medication is not to be taken early, so its reminder comes at its time."""
    alarm = Alarm()
    alarm.add("ACTION", "DISPLAY")
    alarm.add("DESCRIPTION", _Text(printable(task.task_title)))
    alarm.add("TRIGGER", timedelta() if task.is_medication else -REMIND_BEFORE)
    return alarm
