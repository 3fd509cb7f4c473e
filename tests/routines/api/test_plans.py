from datetime import date, timedelta

import pytest

from holistic.accounts.actors import SYSTEM
from routines.plans.saving import store_plan
from routines.plans.state import BlockState, PlanState, TaskState
from tests.support.api import Api
from tests.support.plans import DAY, fetch, generate, tasks_of, titles
from tests.support.queries import queries_for

LISTS = ["/api/plans", "/api/time-blocks", "/api/plan-items"]


def test_a_members_key_gets_404_for_another_member_on_every_route(api, plan, at, bob):
    stranger = Api(member=bob)
    url, block = f"/api/plans/{plan['analysis_id']}", plan["time_blocks"][0]["id"]
    routine = "/api/user/ada/routine"
    new = {"title": "Mine", "start_time": "06:35 AM"}
    requests = [
        *(("get", f"{routine}/{end}", None) for end in (DAY, "latest", "profile")),
        *(("get", f"{url}{end}", None) for end in ("", "/revisions", "/revisions/1")),
        *(("post", f"{url}/{end}", {}) for end in ("undo", "regenerate", "revisions/1/restore")),
        *((verb, at(7), {}) for verb in ("get", "patch", "delete")),
        *((verb, f"/api/time-blocks/{block}", {}) for verb in ("get", "patch")),
        ("post", f"{routine}/generate", {}),
        ("patch", f"{routine}/profile", {}),
        ("delete", url, None),
        ("post", f"{at(7)}/check-in", {"status": "skipped"}),
        ("post", "/api/plan-items", {"time_block_id": block, **new}),
        ("post", "/api/plan-items", {"analysis_id": plan["analysis_id"], **new}),
    ]
    answers = {getattr(stranger, verb)(path, body).status_code for verb, path, body in requests}
    assert answers == {404}
    assert [stranger.get(f"{path}?user_id=ada").json()["results"] for path in LISTS] == [[]] * 3

    own = tasks_of(generate(stranger, "bob"))[0]["id"]
    assert stranger.patch(f"/api/plan-items/{own}", {"time_block_id": block}).status_code == 400
    assert fetch(api) == plan


def test_lists_cost_the_same_at_1_row_and_at_50(api, ada, bob):
    def store(member, day, title):
        blocks = [BlockState(name="Day", tasks=[TaskState(title=title)])]
        state = PlanState(timezone="UTC", source="import", blocks=blocks)
        return store_plan(member=member, day=day, state=state, author=SYSTEM, summary="Stored")

    first = date.fromisoformat(DAY)
    for n in range(50):
        store(bob, first + timedelta(n), "Walk")
        plan = store(ada, first, f"Take {n}")
    for path in [*LISTS, f"/api/plans/{plan.id}/revisions"]:
        assert len(api.get(f"{path}?limit=50").json()["results"]) == 50
        assert queries_for(api, f"{path}?limit=1") == queries_for(api, f"{path}?limit=50")


def test_paging_gives_every_task_once_in_the_order_of_its_day(api):
    days = generate(api, days=3)["days"]
    seen, url = [], "/api/plan-items?limit=7"
    while url:
        page = api.get(url).json()
        seen, url = seen + [each["id"] for each in page["results"]], page["next"]
    assert seen == [each["id"] for plan in days for each in tasks_of(plan)]


def test_filters(api, plan, at):
    generate(api, "bob", date="2099-01-20")
    api.patch(at(7), {"is_completed": True, "task_type": "exercise"})

    def found(query, field="title"):
        return [row[field] for row in api.get(f"/api/{query}").json()["results"]]

    assert found("plans?date_from=2099-01-13", "user_id") == ["bob"]
    assert found("time-blocks?user_id=ada&zone_type=peak", "block_name") == ["Peak Energy Block"]
    assert found(f"plan-items?analysis_id={plan['analysis_id']}") == titles(plan)
    assert (
        found("plan-items?is_completed=true")
        == found("plan-items?task_type=exercise&user_id=ada")
        == ["At 7"]
    )
    assert list(api.get("/api/plan-items?date=soon").json()["errors"]) == ["date"]


@pytest.mark.parametrize(("day", "status"), [("2099-01-13", 404), ("2099-02-30", 400)])
def test_a_day_with_no_plan(api, plan, day, status):
    assert fetch(api, day=day)["status"] == status
