"""Made-up members' days, planned from the catalogue so that no model is needed or paid for."""

from datetime import date, datetime, time, timedelta
from uuid import uuid4

from holistic.accounts.actors import Actor
from holistic.accounts.demo import demo_member
from holistic.accounts.models import Member
from routines.calendars.events import add_event
from routines.days import current_day
from routines.editing.changes import CheckInReport
from routines.editing.edits import editing
from routines.models import Plan
from routines.planning.briefs import gather_brief
from routines.planning.frames import frame_day
from routines.planning.generating import fill_from_catalog, store_day
from routines.planning.knowledge import knowledge_of
from routines.planning.orders import PlanJob, PlanOrder
from routines.profiles import ProfileChange, change_profile
from routines.sleep.recording import add_sleep
from routines.vocabulary import CheckInStatus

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
        today = current_day(member, now)
        for offset in DAYS:
            plan = _plan(member, today + timedelta(days=offset), now)
            if offset < 0:
                _check_in(plan, now)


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
    brief = gather_brief(
        member, PlanJob(first_day=day, order=PlanOrder()), day, now, knowledge_of(member)
    )
    frame = frame_day(brief, None, now)
    [content] = fill_from_catalog([brief], [frame], {})
    return store_day(brief, frame, content, author=str(DEMO), group=uuid4(), now=now)


def _check_in(plan: Plan, now: datetime) -> None:
    statuses = [*[CheckInStatus.COMPLETED] * 5, CheckInStatus.PARTIAL, CheckInStatus.SKIPPED]
    with editing(actor=DEMO, plan=plan, now=now) as editor:
        for n, task in enumerate(editor.draft.tasks(), plan.date.day):
            editor.check_in(task.id, CheckInReport(status=statuses[n % len(statuses)]))
