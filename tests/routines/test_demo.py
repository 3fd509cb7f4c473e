from datetime import UTC, datetime
from importlib import import_module

from holistic.accounts.models import Member
from holistic.management.commands.demo import DEMO_MODULES
from routines.models import PlanRevision
from routines.readiness.assess_notes import assess
from tests.support.plans import assert_sound, tasks_of


def test_the_demo_shows_the_whole_loop_and_calls_no_model(api, model):
    for module in DEMO_MODULES:
        import_module(module).load(datetime(2099, 3, 14, 12, tzinfo=UTC))
    for member in Member.objects.all():
        assess(member, datetime(2099, 3, 14, 12, 1, tzinfo=UTC), max_calls=0)
    plans = api.get("/api/plans?limit=200").json()["results"]
    assert (len(plans), model.requests) == (49, [])
    for plan in plans:
        assert_sound(plan)
    days = {(plan["user_id"], plan["date"][-2:]): plan for plan in plans}
    assert len(tasks_of(days["demo-ada", "14"])) == 10
    tablets = [t for plan in plans for t in tasks_of(plan) if t["title"].endswith("tablet")]
    assert [task["start_time"] for task in tablets] == ["08:00 AM"] * 5
    assert days["demo-chen", "14"]["timezone"] == "Europe/Berlin"
    assert [len(days["demo-dara", day]["sleep"]) for day in ("12", "13", "14")] == [2, 3, 2]

    ada = api.get("/api/user/demo-ada/routine/latest").json()
    assert (ada["readiness_mode"], ada["readiness_source"]) == ("Recovery", "rule")
    assert [each["kind"] for each in ada["influences"][:2]] == ["constraint", "verdict"]
    assert PlanRevision.objects.filter(author="Companion", summary__startswith="Moved").exists()
    flags = api.get("/api/assessments?needs_attention=true").json()["results"]
    assert {f["user_id"]: f["verdict"] for f in flags} == {
        "demo-ada": "High Risk",
        "demo-dara": None,
    }
    alerts = api.get("/api/alerts?is_open=true").json()["results"]
    assert {each["kind"] for each in alerts} == {
        "crisis",
        "constraint",
        "verdict",
        "clash",
        "drop_off",
    }
    stopped = {each["user_id"] for each in alerts if each["kind"] == "drop_off"}
    assert stopped == {"demo-farah", "demo-gus"}
    flagged = api.get("/api/plan-items?is_flagged=true").json()["results"]
    assert {task["user_id"] for task in flagged} == {"demo-chen"}
