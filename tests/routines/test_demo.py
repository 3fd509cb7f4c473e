from datetime import UTC, datetime

from routines import demo
from tests.support.plans import assert_sound, tasks_of


def test_the_demo_has_sound_plans_and_calls_no_model(api, model):
    demo.load(datetime(2027, 3, 14, 12, tzinfo=UTC))
    plans = api.get("/api/plans").json()["results"]
    assert (len(plans), model.requests) == (20, [])
    for plan in plans:
        assert_sound(plan)
        assert len(tasks_of(plan)) >= 15
