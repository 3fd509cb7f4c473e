from datetime import date, datetime, time, timedelta

import pytest
from django.utils import timezone

from holistic.accounts.actors import SYSTEM
from routines.planning.day.plan_day import WHOLE_DAY
from routines.planning.planner import Planner
from routines.planning.requests import PlanOrder
from routines.plans.saving import store_plan
from routines.plans.state import TaskState
from tests.support.plans import DAY, coach, fetch

STARTS = [6, 9, 12, 15, 18]


@pytest.fixture
def plan(api, ada, model):
    """Ada's day in the default blocks, with three half-hour tasks in each, an hour apart."""
    model.default = coach()
    day = date.fromisoformat(DAY)
    state = Planner(ada, [day], timezone.now(), PlanOrder()).plan(day, WHOLE_DAY).state
    state.source = "model"
    for block, first in zip(state.blocks, STARTS, strict=True):
        block.purpose, block.why_it_matters = "A purpose.", "A reason."
        starts = [datetime.combine(day, time(first + n), ada.zone) for n in range(3)]
        block.tasks = [
            TaskState(
                title=f"At {start.hour}",
                description="Do it calmly.",
                origin="suggestion",
                starts_at=start,
                ends_at=start + timedelta(minutes=30),
            )
            for start in starts
        ]
    store_plan(member=ada, day=day, state=state, author=SYSTEM, summary="Planned the day")
    return fetch(api)


@pytest.fixture
def at(plan):
    """The address of the plan's task that starts at an hour."""
    ids = {t["title"]: t["id"] for b in plan["time_blocks"] for t in b["tasks"]}
    return lambda hour: f"/api/plan-items/{ids[f'At {hour}']}"
