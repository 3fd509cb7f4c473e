"""A programme in its third week. Of its made-up members, one stopped and one never began."""

from datetime import date, datetime, timedelta
from random import Random

from holistic.accounts.actors import Actor
from holistic.accounts.demo import demo_member
from holistic.accounts.models import Member
from holistic.inbox.messages import mark_read, send_message
from holistic.inbox.models import Sender
from routines.common.choices import CheckInStatus
from routines.planning.day.plan_day import WHOLE_DAY
from routines.planning.planner import Planner
from routines.planning.requests import PlanOrder
from routines.plans.saving import store_plan
from routines.plans.state import CheckIn
from routines.profiles.current_day import current_day
from routines.profiles.editing import ProfileChange, change_profile
from routines.programmes.editing import NewProgramme, add_programme
from routines.programmes.enrolling import enrol
from routines.progress.drop_off import find_drop_offs
from routines.progress.measurements import NewMeasurement, add_measurement
from routines.sleep.editing import add_sleep
from routines.timing.local_time import minute_instant

WALK = {"title": "Walk", "task_type": "exercise"}
PROGRAMME = {
    "name": "Six weeks of walking",
    "description": "A made-up programme, which builds a daily walk.",
    "weeks": 6,
    "commitments": [
        {**WALK, "minutes": 15, "last_week": 2},
        {**WALK, "minutes": 25, "first_week": 3},
        {"title": "Stretch", "task_type": "recovery", "minutes": 10, "anchor": "waking"},
    ],
}
DAYS_IN = 15
# How many days each has had planned, and on how many of those they checked in.
MEMBERS = {"demo-eli": (DAYS_IN + 1, DAYS_IN), "demo-farah": (11, 9), "demo-gus": (2, 0)}
STATUSES = [*[CheckInStatus.COMPLETED] * 7, CheckInStatus.PARTIAL, CheckInStatus.SKIPPED]


def load(now: datetime, actor: Actor) -> None:
    programme = add_programme(new=NewProgramme.model_validate(PROGRAMME), now=now)
    began = now - timedelta(DAYS_IN)
    for user_id, (planned, kept) in MEMBERS.items():
        member = demo_member(user_id)
        member.tags.create(name="walkers")
        change_profile(member=member, change=ProfileChange.model_validate({"tasks_per_day": 6}))
        start = current_day(member, now) - timedelta(DAYS_IN)
        enrol(actor=actor, programme=programme, user_ids=[user_id], start=start, now=began)
        days = [start + timedelta(n) for n in range(planned)]
        _live(member, days, kept, began - timedelta(days=1), actor)
        _measure(member, days[:kept], now)
    eli = demo_member("demo-eli")
    for hours, sender, text in [
        (30, Sender.COACH, "Week 3 starts with longer walks. Tell me how they feel."),
        (2, Sender.MEMBER, "25 minutes went well! Could I walk at lunch instead?"),
    ]:
        sent_at = now - timedelta(hours=hours)
        send_message(actor=actor, member=eli, text=text, sender=sender, now=sent_at)
    mark_read(member=eli, reader=Sender.MEMBER, now=now)
    find_drop_offs(now)


def _live(member: Member, days: list[date], kept: int, now: datetime, actor: Actor) -> None:
    """One planner and one write for each day, so that the demo stays quick to load."""
    planner, chance = Planner(member, days, now, PlanOrder()), Random(member.user_id)
    for number, day in enumerate(days):
        state = planner.plan(day, WHOLE_DAY).state
        for task in state.tasks() if number < kept else ():
            rating = min(5, chance.randint(2, 4) + number // 7) if task.commitment_id else None
            task.check_in = CheckIn(
                status=chance.choice(STATUSES), rating=rating, at=task.ends_at or now
            )
        store_plan(member=member, day=day, state=state, author=actor, summary="Planned the day")


def _measure(member: Member, days: list[date], now: datetime) -> None:
    """The first weight is from a scale that shows pounds."""
    chance = Random(member.user_id)
    for number, day in list(enumerate(days))[::2]:
        woke = minute_instant(day, 6 * 60, member.zone)
        kg = round(84 - number / 8 + chance.uniform(-0.3, 0.3), 1)
        value, unit = (kg, "kg") if number else (185, "lb")
        weight = NewMeasurement(kind="weight", value=value, unit=unit, at=woke + timedelta(hours=1))
        add_measurement(member=member, new=weight, now=now)
        add_sleep(member=member, start=woke - timedelta(minutes=chance.randint(400, 480)), end=woke)
