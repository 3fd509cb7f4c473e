import pytest

from tests.support.plans import coach, generate, times

PROFILE = "/api/user/ada/routine/profile"


def part(name, start=None, zone="peak"):
    return {"block_name": name, "zone_type": zone, "start_time": start, "end_time": None}


def test_a_profile_starts_empty_and_shapes_the_next_plan(api, ada):
    assert api.get(PROFILE).json() == {
        "archetype": "Foundation Builder",
        "wake_time": None,
        "bed_time": None,
        "weekly_hours": {},
        "sleep_hours": None,
        "commute_minutes": None,
        "meals": None,
        "tasks_per_day": None,
        "layout": None,
        "preferences": {},
        "prepare_tomorrow": False,
    }
    api.patch(PROFILE, {"archetype": "peak performer", "preferences": {"tea": 1, "dog": 1}})
    changed = api.patch(PROFILE, {"wake_time": "7:30 AM", "bed_time": "00:30"}).json()
    assert (changed["wake_time"], changed["bed_time"]) == ("07:30", "00:30")

    plan = generate(api, preferences={"tea": 2})
    assert (plan["archetype"], plan["preferences"]) == ("Peak Performer", {"tea": 2, "dog": 1})
    assert plan["time_blocks"][0]["start_time"] == "07:30 AM"
    assert plan["time_blocks"][-1]["ends_at"] == "2099-01-13T00:30:00+01:00"


def test_a_members_own_layout_gives_the_blocks_and_the_schema(api, model):
    model.default = coach()
    layout = [part("Copy", "08:00"), part("午後", "13:00"), part("9 to 5", "18:00", "recovery")]
    assert api.patch(PROFILE, {"layout": layout}).json()["layout"] == layout
    blocks = generate(api)["time_blocks"]
    assert [(b["block_name"], times(b)) for b in blocks] == [
        ("Copy", "08:00 AM - 01:00 PM"),
        ("午後", "01:00 PM - 06:00 PM"),
        ("9 to 5", "06:00 PM - 10:00 PM"),
    ]
    assert list(model.requests[0].schema["properties"]) == ["copy", "block_2", "block_3"]
    assert api.patch(PROFILE, {"layout": None}).json()["layout"] is None


def test_every_shared_layout_can_be_chosen_and_planned(api):
    layouts = api.get("/api/layouts").json()["results"]
    assert len(layouts) == 3
    for layout in layouts:
        assert api.patch(PROFILE, {"layout": layout["name"]}).json()["layout"] == layout["name"]
        names = [b["block_name"] for b in generate(api, force_new=True)["time_blocks"]]
        assert names == [b["block_name"] for b in layout["blocks"]]


@pytest.mark.parametrize(
    ("change", "field", "words"),
    [
        ({"archetype": "Sloth"}, "archetype", "Peak Performer"),
        ({"wake_time": "07:00", "bed_time": "08:00"}, "bed_time", "hours after waking"),
        ({"wake_time": "7"}, "wake_time", "not a time"),
        ({"layout": "Siesta"}, "layout", "Night shift"),
        ({"layout": [part("A"), part("B")]}, "layout", "3 to 7"),
        ({"layout": [part("A", zone="zen")]}, "layout.0.zone_type", "peak"),
    ],
)
def test_bad_profiles(api, change, field, words):
    assert words in api.patch(PROFILE, change).json()["errors"][field][0]
    assert api.get(PROFILE).status_code == 404
