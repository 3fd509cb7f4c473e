import pytest

from routines.models import Layout, Profile
from tests.support.plans import fetch, generate


@pytest.fixture
def url(plan):
    return f"/api/plans/{plan['analysis_id']}"


def test_each_change_appends_a_revision_with_its_author(api, plan, at, url):
    api.patch(at(7), {"title": "Swim", "start_time": "07:15 AM"})
    api.delete(at(8))
    api.post(
        "/api/plan-items", {"analysis_id": plan["analysis_id"], "title": "Tea", "start_time": "8am"}
    )
    api.post(f"{at(6)}/check-in", {"status": "skipped"})

    revisions = api.get(f"{url}/revisions").json()["results"]
    assert [(r["revision"], r["summary"]) for r in revisions] == [
        (5, "Marked “At 6” skipped"),
        (4, "Added “Tea” (08:00 AM - 08:15 AM)"),
        (3, "Removed “At 8” (08:00 AM - 08:30 AM)"),
        (
            2,
            "Renamed “At 7” to “Swim”; "
            "Moved “Swim” from 07:00 AM - 07:30 AM to 07:15 AM - 07:45 AM",
        ),
        (1, "Planned the day"),
    ]
    assert {r["author"] for r in revisions[:-1]} == {"API key tests"}
    assert api.get(f"{url}/revisions/1").json()["plan"] == plan
    assert api.get(f"{url}/revisions/5").json()["changes"] == ["Marked “At 6” skipped"]
    assert api.get(f"{url}/revisions/6").status_code == 404


def test_restoring_brings_back_blocks_and_tasks_with_their_ids(api, ada, plan, url):
    Profile.objects.create(member=ada, layout=Layout.objects.get(name="Three-part day"))
    other = generate(api, force_new=True, archetype="Peak Performer")
    assert api.post(f"{url}/revisions/1/restore").json() == plan | {"revision": 3} == fetch(api)
    assert api.post(f"{url}/revisions/2/restore").json() == other | {"revision": 4}


def test_restoring_keeps_what_the_member_has_done_since(api, at, url):
    api.patch(at(7), {"title": "Swim", "is_completed": True})
    api.post(f"{url}/revisions/1/restore")
    restored = api.get(at(7)).json()
    assert (restored["title"], restored["is_completed"]) == ("Swim", True)
