import pytest

from tests.support.plans import KEYS, block, coach, generate, task

STARTS = [6, 9, 12, 15, 18]


@pytest.fixture
def plan(api, ada, model):
    """Ada's day in the default blocks, with three half-hour tasks in each, an hour apart."""
    model.default = coach()
    model.script(
        {
            key: block(
                *(task(f"At {hour}", 30, preferred_start=f"{hour}:00") for hour in range(h, h + 3))
            )
            for key, h in zip(KEYS, STARTS, strict=True)
        }
    )
    return generate(api)


@pytest.fixture
def at(plan):
    """The address of the plan's task that starts at an hour."""
    ids = {t["title"]: t["id"] for b in plan["time_blocks"] for t in b["tasks"]}
    return lambda hour: f"/api/plan-items/{ids[f'At {hour}']}"
