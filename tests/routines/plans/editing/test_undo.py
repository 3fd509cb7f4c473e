import pytest

from routines.models import Layout, Profile
from tests.support.api import Api
from tests.support.chat import use
from tests.support.plans import DAY, assert_sound, fetch, generate, titles


@pytest.fixture
def undo(plan):
    return f"/api/plans/{plan['analysis_id']}/undo"


@pytest.fixture
def other(db):
    """Another key of the same name."""
    return Api()


def test_undo_walks_back_one_change_at_a_time_and_says_which(api, plan, at, undo):
    api.delete(at(7))
    second = fetch(api)
    api.post(f"{at(6)}/check-in", {"status": "completed"})
    coming = api.get(undo).json()
    assert (coming["revision"], coming["summary"]) == (3, "Marked “At 6” completed")
    assert api.post(undo).json() == second | {"revision": 4, "undone": coming}
    api.patch(at(8), {"start_time": "10:30"})
    assert [api.post(undo).json()["undone"]["revision"] for _ in range(2)] == [5, 2]
    assert fetch(api) == plan | {"revision": 7}
    assert {api.get(undo).json()["code"], api.post(undo).json()["code"]} == {"nothing_to_undo"}


def test_undo_leaves_what_others_have_changed_since(api, other, at, undo):
    description = api.get(at(7)).json()["description"]
    api.patch(at(7), {"description": "In the lake."})
    assert other.post(undo).json()["code"] == "nothing_to_undo"
    other.patch(at(7), {"start_time": "10:30"})
    theirs = other.post(f"{at(7)}/check-in", {"status": "completed", "notes": "Cold."}).json()
    api.post(undo)
    assert api.get(at(7)).json() == theirs | {"description": description}


def test_undoing_a_tick_keeps_the_notes_and_a_rating_spares_them(api, other, at, undo):
    check_in = f"{at(7)}/check-in"
    api.post(check_in, {"status": "completed", "notes": "Cold."})
    other.post(check_in, {"rating": 2})
    api.post(check_in, {"notes": "Very cold."})
    other.post(undo)
    assert [api.get(at(7)).json()["check_in"][n] for n in ("rating", "notes")] == [
        None,
        "Very cold.",
    ]
    api.post(undo)
    api.post(undo)
    task = api.get(at(7)).json()
    assert (task["is_completed"], task["kept_check_in"]["notes"]) == (False, "Cold.")


@pytest.mark.parametrize(
    ("hour", "theirs", "why"),
    [
        (7, {"start_time": "07:35", "minutes": 20}, "“At 7” has been changed since"),
        (6, {"start_time": "07:00"}, "would overlap"),
        (7, None, "“At 7” has been removed since"),
    ],
)
def test_an_undo_that_would_harm_a_later_change_is_refused(api, other, at, undo, hour, theirs, why):
    api.patch(at(7), {"start_time": "07:30"})
    other.patch(at(hour), theirs) if theirs else other.delete(at(hour))
    before, refusal = fetch(api), api.post(undo).json()
    assert (refusal["code"], refusal["revision"], fetch(api)) == ("undo_conflict", 2, before)
    assert "Moved “At 7”" in refusal["detail"]
    assert why in refusal["detail"]


def test_undo_removes_no_task_that_has_been_checked_in(api, other, plan, undo):
    new = {"analysis_id": plan["analysis_id"], "title": "Tea", "start_time": "06:30"}
    other.post(api.post("/api/plan-items", new)["Location"] + "/check-in", {"status": "skipped"})
    assert "“Tea” has a check-in" in api.post(undo).json()["detail"]


def test_undoing_a_replan_returns_the_blocks_and_keeps_a_later_task(api, other, plan, undo, ada):
    Profile.objects.create(member=ada, layout=Layout.objects.get(name="Three-part day"))
    generate(api, force_new=True)
    new = {"analysis_id": plan["analysis_id"], "title": "Tea", "start_time": "21:30"}
    assert other.post("/api/plan-items", new).status_code == 201
    undone = api.post(undo).json()
    assert_sound(undone)
    assert titles(undone) == [*titles(plan), "Tea"]


def test_undoing_an_edge_returns_its_tasks(api, other, plan, at, undo):
    api.patch(f"/api/time-blocks/{plan['time_blocks'][1]['id']}", {"start_time": "07:45"})
    other.patch(at(8), {"title": "Tea"})
    assert titles(api.post(undo).json()["time_blocks"][0]) == ["At 6", "At 7", "Tea"]


def test_the_companion_undoes_its_own_change_only(api, ada, at):
    use("complete_plan_task", ada, task="At 6", date=DAY)
    api.patch(at(7), {"title": "Swim"})
    assert use("undo_plan_change", ada, date=DAY).message == "Undid: Marked “At 6” completed."
    assert not use("undo_plan_change", ada, date=DAY).ok
    assert (api.get(at(6)).json()["is_completed"], titles(fetch(api))[1]) == (False, "Swim")
