import pytest
from django.utils import timezone

from memory.facts.editing import store_fact

CYCLING = {"category": "preference", "key": "Likes", "value": "cycling"}


@pytest.fixture(autouse=True)
def _likes_swimming(ada):
    store_fact(member=ada, category="preference", key="likes", value="swimming", now=timezone.now())


def liked(member):
    return sorted(member.facts.current().values_list("value", flat=True))


def test_adding_in_the_panel_keeps_the_other_value_and_says_so(admin_client, ada):
    answer = admin_client.post(f"/admin/memory/fact/member/{ada.pk}/", CYCLING).json()
    assert answer["message"] == "The fact is stored. What was known about Likes stays: swimming."
    assert liked(ada) == ["cycling", "swimming"]


def test_adding_in_the_table_keeps_the_other_value(admin_client, ada):
    admin_client.post("/admin/memory/fact/add/", {**CYCLING, "member": ada.pk})
    assert liked(ada) == ["cycling", "swimming"]


def test_the_tools_say_what_they_replaced(api, ada):
    answer = api.post("/api/user/ada/tools/store_user_info", CYCLING).json()
    assert (answer["data"]["replaced"], liked(ada)) == (["swimming"], ["cycling"])
    assert "It replaced: swimming." in answer["message"]
    for tea in ("mint", "rooibos"):
        said = {"category": "preference", "key": "tea", "value": tea}
        answer = api.post("/api/user/ada/tools/store_character_info", said).json()
    assert answer["message"] == "Remembered tea: rooibos. It replaced: mint"
