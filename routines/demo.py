"""Made-up members' days, planned from the catalogue so that no model is needed or paid for.

It builds on the seed and the facts that the other apps' demos load.
"""

from datetime import date, datetime, time, timedelta
from itertools import product

from holistic.accounts.actors import Actor
from holistic.accounts.demo import demo_member
from holistic.accounts.models import Member
from holistic.llm.tools import ToolContext, call_tool
from memory.character.selection import character_for
from memory.facts.editing import store_fact
from memory.messages.editing import add_message
from routines.calendars.editing import add_event
from routines.commitments.editing import add_commitments
from routines.commitments.requests import NewCommitment
from routines.common.choices import CheckInStatus
from routines.models import Plan
from routines.planning.generating import ensure_plan
from routines.plans.editing.operations import editing
from routines.plans.editing.requests import CheckInChange
from routines.profiles.current_day import current_day
from routines.profiles.editing import ProfileChange, change_profile
from routines.profiles.trips import NewTrip, add_trip
from routines.progress import demo as progress_demo
from routines.readiness import demo as readiness_demo
from routines.sleep.editing import add_sleep
from routines.timing.local_time import minute_instant

DEMO = Actor("system", "Demo")
PROFILES: dict[str, dict[str, object]] = {
    "demo-ada": {
        "archetype": "Resilience Rebuilder",
        "wake_time": "07:00",
        "bed_time": "23:00",
        "tasks_per_day": 10,
        "preferences": {"goals": ["sleep", "stress"], "likes": ["swimming", "reading"]},
    },
    "demo-ben": {
        "archetype": "Peak Performer",
        "wake_time": "06:30",
        "bed_time": "22:30",
        "weekly_hours": {"sat": {"wake_time": "08:00", "bed_time": "23:30"}},
        "commute_minutes": 40,
    },
    "demo-chen": {"archetype": "Connected Explorer", "wake_time": "07:30", "bed_time": "23:30"},
    "demo-dara": {
        "archetype": "Foundation Builder",
        "wake_time": "07:00",
        "bed_time": "23:00",
        "tasks_per_day": 8,
    },
}
COMMITMENTS: dict[str, list[dict[str, object]]] = {
    "demo-ada": [
        {"title": "Swim", "task_type": "exercise", "minutes": 30, "times_per_week": 2},
        {"title": "Write tomorrow's list", "minutes": 10, "anchor": "bed"},
    ],
    "demo-ben": [
        {"title": "Blood pressure tablet", "at": "08:00", "is_medication": True},
        {"title": "Read with Maya", "task_type": "social", "earliest": "19:00", "latest": "20:30"},
    ],
    "demo-chen": [{"title": "Practise German", "task_type": "focus", "anchor": "breakfast"}],
    "demo-dara": [{"title": "Stretch", "task_type": "recovery", "minutes": 10, "anchor": "waking"}],
}
DAYS = range(-3, 2)


def load(now: datetime) -> None:
    members = {user_id: demo_member(user_id) for user_id in PROFILES}
    _add_sleep(members["demo-ada"], now)
    _add_office_job(members["demo-ben"], now)
    _add_trip(members["demo-chen"], now)
    _add_night_shifts(members["demo-dara"], now)
    for user_id, member in members.items():
        change_profile(member=member, change=ProfileChange.model_validate(PROFILES[user_id]))
        commitments = [NewCommitment.model_validate(each) for each in COMMITMENTS[user_id]]
        add_commitments(member=member, new=commitments, now=now)
        for offset in range(DAYS.start, 0):
            _check_in(_plan(member, current_day(member, now) + timedelta(offset), now), now)
    readiness_demo.load(now, DEMO)
    for member in members.values():
        for offset in range(DAYS.stop):
            _plan(member, current_day(member, now) + timedelta(offset), now)
    _move_by_chat(members["demo-ada"], now)
    _learn_constraints(members["demo-chen"], now)
    readiness_demo.label_notes(now, DEMO)
    progress_demo.load(now, DEMO)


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
            name = character_for(member).name
            add_message(
                member=member, role="assistant", speaker=name, text=moved.message, sent_at=now
            )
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


def _add_office_job(member: Member, now: datetime) -> None:
    monday = -7 - member.local_date(now).weekday()
    _add_event(member, "Work", _at(member, now, monday, 9), 8, "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR")
    _add_event(member, "Family dinner", _at(member, now, 1, 17.75), 1.25)
    # These two leave too little sleep, which raises an alert.
    _add_event(member, "Release night (remote work)", _at(member, now, 1, 20), 5)
    _add_event(member, "Train to the client", _at(member, now, 2, 6), 6)


def _add_trip(member: Member, now: datetime) -> None:
    out, back = _at(member, now, -2, 13), _at(member, now, 4, 19)
    _add_event(member, "Flight to Berlin", out, 12)
    _add_event(member, "Flight to Shanghai", back, 11)
    trip = NewTrip(timezone="Europe/Berlin", start=out + timedelta(hours=12), end=back)
    add_trip(member=member, new=trip)


def _add_night_shifts(member: Member, now: datetime) -> None:
    for days in (-1, 0, 5, 6, 7):
        _add_event(member, "Night shift", _at(member, now, days, 19), 12.5)


def _at(member: Member, now: datetime, days: int, hour: float) -> datetime:
    return minute_instant(member.local_date(now) + timedelta(days), round(hour * 60), member.zone)


def _add_event(
    member: Member, summary: str, start: datetime, hours: float, rrule: str | None = None
) -> None:
    start, end = (at.astimezone(member.zone) for at in (start, start + timedelta(hours=hours)))
    add_event(member=member, summary=summary, start=start, end=end, rrule=rrule)


def _plan(member: Member, day: date, now: datetime) -> Plan:
    return ensure_plan(member=member, day=day, now=now, author=DEMO)


def _check_in(plan: Plan, now: datetime) -> None:
    statuses = [*[CheckInStatus.COMPLETED] * 5, CheckInStatus.PARTIAL, CheckInStatus.SKIPPED]
    with editing(actor=DEMO, plan=plan, now=now) as editor:
        for n, task in enumerate(editor.state.tasks(), plan.date.day):
            editor.check_in(task.id, CheckInChange(status=statuses[n % len(statuses)]))
