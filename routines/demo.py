"""Made-up members' days, planned from the catalogue so that no model is needed or paid for.

It builds on the seed and the facts that the other apps' demos load.
"""

from datetime import date, datetime, time, timedelta
from itertools import product

from holistic.accounts.actors import Actor
from holistic.accounts.demo import demo_member
from holistic.accounts.models import Member
from holistic.llm.tools import ToolContext, call_tool
from memory.facts.editing import store_fact
from memory.messages.editing import add_message
from routines.calendars.editing import add_event
from routines.common.choices import CheckInStatus
from routines.models import Plan
from routines.planning.generating import ensure_plan
from routines.plans.editing.operations import editing
from routines.plans.editing.requests import CheckInChange
from routines.profiles.current_day import current_day
from routines.profiles.editing import ProfileChange, change_profile
from routines.readiness import demo as readiness_demo
from routines.sleep.editing import add_sleep

DEMO = Actor("system", "Demo")
PROFILES = {
    "demo-ada": {"archetype": "Resilience Rebuilder", "wake_time": "07:00", "bed_time": "23:00"},
    "demo-ben": {"archetype": "Peak Performer", "layout": "Office day", "wake_time": "06:00"},
    "demo-chen": {"archetype": "Connected Explorer"},
    "demo-dara": {"archetype": "Foundation Builder", "wake_time": "17:00", "bed_time": "09:00"},
}
DAYS = range(-3, 2)


def load(now: datetime) -> None:
    members = {user_id: demo_member(user_id) for user_id in PROFILES}
    _add_sleep(members["demo-ada"], now)
    _add_meetings(members["demo-ben"], now)
    for user_id, member in members.items():
        change_profile(member=member, change=ProfileChange.model_validate(PROFILES[user_id]))
        for offset in range(DAYS.start, 0):
            _check_in(_plan(member, current_day(member, now) + timedelta(offset), now), now)
    readiness_demo.load(now, DEMO)
    for member in members.values():
        for offset in range(DAYS.stop):
            _plan(member, current_day(member, now) + timedelta(offset), now)
    _move_by_chat(members["demo-ada"], now)
    _learn_constraints(members["demo-chen"], now)


def _move_by_chat(member: Member, now: datetime) -> None:
    """The companion's own tools, as a model would call them."""
    context = ToolContext(member, now)
    walk = {"title": "Walk by the canal", "task_type": "exercise", "date": "tomorrow"}
    if not call_tool("add_plan_task", context, walk | {"minutes": 20}).ok:
        return
    for hour, minute in product(range(17, 22), (0, 15, 30, 45)):
        move = {"task": walk["title"], "start_time": f"{hour}:{minute:02}", "date": "tomorrow"}
        if (moved := call_tool("move_plan_task", context, move)).ok:
            asked = "Add a walk by the canal tomorrow. Actually, could it be in the evening?"
            add_message(member=member, role="user", speaker=member.name, text=asked, sent_at=now)
            add_message(member=member, role="assistant", text=moved.message, sent_at=now)
            return


def _learn_constraints(member: Member, now: datetime) -> None:
    """The table of terms lacks salak, so that constraint needs review."""
    said = "I've gone vegan and cut out gluten. And salak makes my mouth itch."
    source = add_message(member=member, role="user", speaker=member.name, text=said, sent_at=now)
    for key, value in [("diet", "vegan"), ("diet", "no gluten"), ("allergy", "salak")]:
        store_fact(
            member=member, category="constraint", key=key, value=value, now=now, source_id=source.pk
        )


def _add_sleep(member: Member, now: datetime) -> None:
    for nights_ago, minutes in enumerate([435, 400, 470, 380, 455, 490, 420, 445]):
        woke = datetime.combine(
            member.local_date(now) - timedelta(nights_ago), time(7), member.zone
        )
        if woke < now:
            add_sleep(member=member, start=woke - timedelta(minutes=minutes), end=woke)


def _add_meetings(member: Member, now: datetime) -> None:
    for offset in DAYS:
        start = datetime.combine(member.local_date(now) + timedelta(offset), time(14), member.zone)
        add_event(member=member, summary="Project meeting (made-up)", start=start)


def _plan(member: Member, day: date, now: datetime) -> Plan:
    return ensure_plan(member=member, day=day, now=now, author=DEMO)


def _check_in(plan: Plan, now: datetime) -> None:
    statuses = [*[CheckInStatus.COMPLETED] * 5, CheckInStatus.PARTIAL, CheckInStatus.SKIPPED]
    with editing(actor=DEMO, plan=plan, now=now) as editor:
        for n, task in enumerate(editor.state.tasks(), plan.date.day):
            editor.check_in(task.id, CheckInChange(status=statuses[n % len(statuses)]))
