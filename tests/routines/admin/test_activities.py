import pytest

from routines.models import Activity
from tests.support.terms import TABLE

LIST = "/admin/routines/activity/"
SAUNA = {
    "title": "Sauna",
    "slug": "sauna",
    "description": "Two short rounds.",
    "task_type": "recovery",
    "role": "unwind",
    "minutes": 30,
    "effort": "none",
    "hours": "sociable",
    "days": "any",
    "parts_of_day": ["evening"],
    "is_active": "on",
}


def test_an_activity_is_shown_as_missing_its_lists_until_staff_complete_them(admin_client):
    admin_client.post(f"{LIST}add/", SAUNA)
    saved = Activity.objects.get(slug="sauna")
    assert (saved.ingredients, saved.strains) == (None, None)
    assert [*admin_client.get(f"{LIST}?listed=no").context["cl"].result_list] == [saved]

    lists = {"strains": ["heat"], "goals": ["stress"], "topics": "Spa,  dry air\nspa"}
    admin_client.post(f"{LIST}{saved.pk}/change/", SAUNA | lists | {"is_listed": "on"})
    saved.refresh_from_db()
    assert (saved.ingredients, saved.strains) == ([], ["heat"])
    assert (saved.goals, saved.topics) == (["stress"], ["spa", "dry air"])
    assert not admin_client.get(f"{LIST}?listed=no").context["cl"].result_list
    assert (
        admin_client.get(f"{LIST}{saved.pk}/change/").context["adminform"].form["is_listed"].value()
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"minutes": 2}, "An activity lasts 5 to 240 minutes."),
        ({"grows_to": 30}, "grows to more minutes than it starts with"),
        ({"task_type": "exercise"}, "Exercise takes at least light effort."),
        ({"strains": ["heat"]}, "Finish both lists"),
        ({"task_type": "nutrition", "is_listed": "on"}, "List what is in this dish"),
    ],
)
def test_a_refusal_says_why(admin_client, change, words):
    assert words in admin_client.post(f"{LIST}add/", SAUNA | change).text
    assert not Activity.objects.filter(slug="sauna").exists()


def test_staff_are_warned_of_unlisted_and_unknown_foods(admin_client, monkeypatch):
    monkeypatch.setattr("routines.admin.activities.current_table", lambda: TABLE)
    dish = {
        "description": "Rice with peanuts.",
        "ingredients": "rice, moon dust",
        "is_listed": "on",
    }
    page = admin_client.post(f"{LIST}add/", SAUNA | dish, follow=True).text
    assert "They do not cover: peanuts." in page
    assert "until Terms has: moon dust." in page
