"""Today's plan, sleep and adherence on the member page."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Max
from django.http import HttpRequest

from holistic.accounts.models import Member
from holistic.staff.charts import Chart, fortnight_to
from holistic.staff.panels import MEMBER
from routines.common.choices import CheckInStatus
from routines.models import Plan
from routines.plans.adherence import counted_tasks
from routines.profiles.current_day import current_day
from routines.sleep.queries import recent_sleep

CHECK_INS = {"Done": "main", "Partly done": "second", "Skipped": "warn", "No check-in": "none"}


@MEMBER.add("routines/panels/today.html", permission="routines.view_plan", order=10)
def today(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any]:
    day = current_day(member, now)
    plan = Plan.objects.filter(member=member, date=day).prefetch_related("blocks__tasks").first()
    return {"day": day, "tomorrow": day + timedelta(1), "plan": plan}


@MEMBER.add("routines/panels/sleep.html", permission="routines.view_sleep", order=11)
def sleep(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any]:
    """The last fortnight, or the last one on record when an older export is all there is."""
    days = fortnight_to(member.local_date(now))
    latest = member.sleeps.filter(day__lte=days[-1]).aggregate(day=Max("day"))["day"]
    if latest is None:
        return {}
    if latest < days[0]:
        days = fortnight_to(latest)
    minutes: Counter[tuple[Any, bool]] = Counter()
    for each in recent_sleep(member, days[-1], len(days)):
        minutes[each.day, each.is_nap] += each.minutes_slept
    hours = {day: [round(minutes[day, nap] / 60, 1) for nap in (False, True)] for day in days}
    nights = [minutes[day, False] for day in days if minutes[day, False]]
    return {
        "chart": Chart("Hours of sleep by day", {"Night": "main", "Naps": "second"}, hours),
        "nights": len(nights),
        "usual": divmod(round(sum(nights) / len(nights)), 60) if nights else None,
        "latest": latest,
    }


@MEMBER.add("routines/panels/adherence.html", permission="routines.view_plan", order=12)
def adherence(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any]:
    days = fortnight_to(current_day(member, now))
    tasks = counted_tasks(member).filter(plan__date__range=(days[0], days[-1]))
    rows = tasks.order_by().values_list("plan__date", "check_in_status").annotate(n=Count("pk"))
    counts = {(day, status): n for day, status, n in rows}
    values = {
        day: [counts.get((day, status), 0) for status in (*CheckInStatus, "")] for day in days
    }
    # Today's tasks are not all due yet, so they would pull the share down.
    finished = [values[day] for day in days[:-1]]
    return {
        "chart": Chart("Tasks by day and check-in", CHECK_INS, values),
        "done": sum(day[0] for day in finished),
        "due": sum(map(sum, finished)),
    }
