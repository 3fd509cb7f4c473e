"""Setting limits, and who may loosen or remove a constraint."""

import pytest
from django.utils import timezone

from benchmarks.harness.replies import Call
from holistic.alerts.models import Alert, Gravity
from memory.facts.editing import store_fact
from memory.facts.extraction_job import extract_facts, mark_for_extraction
from memory.messages.editing import add_message
from routines.models import ConstraintReview, Term
from routines.profiles import refit
from tests.support.api import Api, run_jobs
from tests.support.chat import calls, chat, respond

NOTHING = {"avoid_foods": [], "max_effort": None, "avoid_strains": [], "hours": []}


@pytest.fixture
def own(ada):
    return Api(member=ada)


def tell(client, value, key="allergy", category="constraint", **more):
    body = {"category": category, "key": key, "value": value, **more}
    return client.post("/api/user/ada/tools/store_user_info", body).json()["data"]["id"]


def listed(client):
    return client.get("/api/user/ada/constraints").json()["results"]


def put(client, pk, **limits):
    return client.put(f"/api/constraints/{pk}/limits", limits)


def open_alerts():
    return sorted(
        key.partition(":")[0] for key in Alert.objects.open().values_list("key", flat=True)
    )


def test_setting_limits_settles_it_and_asks_for_a_refit(api, ada, bob, monkeypatch):
    reasons = []
    monkeypatch.setattr(refit, "_listeners", [lambda member, reason: reasons.append(reason)])
    tell(api, "jazz", "music", "preference")
    pk = tell(api, "penuts")
    [before] = listed(api)
    assert (before["id"], before["status"]) == (pk, "needs_review")
    assert before["limits"] == NOTHING | {"avoid_foods": ["every food", "peanut"]}
    assert (before["own_words"], open_alerts()) == (["penuts"], ["review"])
    assert put(Api(member=bob), pk).status_code == 404

    limits = {
        "avoid_foods": ["peanuts"],
        "max_effort": "light",
        "avoid_strains": ["knee"],
        "hours": [{"applies_to": "coffee", "from": "12:00", "to": "06:00"}],
    }
    after = put(api, pk, **limits).json()
    assert (after["status"], after["limits"], open_alerts()) == ("understood", limits, [])
    assert listed(api) == [after] == [api.get(f"/api/constraints/{pk}").json()]
    assert put(api, pk).json()["limits"] == NOTHING
    api.delete(f"/api/facts/{pk}")
    assert reasons == ["a constraint was changed"] * 4


def test_bad_limits_are_refused_by_name(api, ada):
    pk, music = tell(api, "penuts"), tell(api, "jazz", "music", "preference")
    hours = {"applies_to": "food", "from": "20:00", "to": "24:00"}
    for field, limits in [
        ("avoid_food", {"avoid_food": ["peanut"]}),
        ("avoid_foods.0", {"avoid_foods": [" "]}),
        ("avoid_foods", {"avoid_foods": ["a"] * 201}),
        ("max_effort", {"max_effort": "gentle"}),
        ("hours.0.to", {"hours": [hours | {"to": "25:00"}]}),
        ("hours", {"hours": [hours | {"applies_to": "zorblax"}]}),
    ]:
        assert list(put(api, pk, **limits).json()["errors"]) == [field]
    assert listed(api)[0]["status"] == "needs_review"
    assert put(api, music).status_code == 404
    assert put(api, pk, hours=[hours]).json()["limits"]["hours"] == [hours | {"to": "00:00"}]


def test_a_member_settles_their_own_but_only_tightens_what_staff_set(api, own):
    pk = tell(own, "vegetarian but eats fish", "diet")
    assert put(own, pk, avoid_foods=["meat"]).json()["status"] == "understood"
    put(api, pk, avoid_foods=["meat", "egg"])
    assert put(own, pk, avoid_foods=["meat", "egg", "soy"]).status_code == 200
    assert put(own, pk, avoid_foods=["meat", "egg"]).status_code == 200
    assert open_alerts() == []
    refused = put(own, pk, avoid_foods=["meat"])
    assert (refused.status_code, refused.json()["code"]) == (403, "set_by_staff")
    assert own.delete(f"/api/facts/{pk}").status_code == 403
    assert (listed(own)[0]["limits"]["avoid_foods"], open_alerts()) == (
        ["egg", "meat"],
        ["request"],
    )


@pytest.mark.parametrize("value", ["asthma", "a heart attack", "Marfan"])
def test_a_member_only_tightens_what_may_be_a_medical_condition(api, own, value):
    pk = tell(own, value, "health")
    [before] = listed(own)
    assert put(own, pk, **before["limits"] | {"max_effort": "moderate"}).status_code == 403
    after = put(own, pk, **before["limits"] | {"max_effort": "none"}).json()
    assert (after["limits"]["max_effort"], after["status"]) == ("none", before["status"])
    assert put(api, pk, max_effort="hard").json()["limits"]["max_effort"] == "hard"


@pytest.mark.parametrize(
    "drop",
    [
        lambda own, pk: own.delete(f"/api/facts/{pk}"),
        lambda own, pk: own.patch(f"/api/facts/{pk}", {"key": "allergy", "value": "kiwi"}),
        lambda own, pk: tell(own, "none", "condition", mode="replace"),
    ],
    ids=["forgets", "rewords", "replaces"],
)
def test_a_person_is_told_when_a_member_drops_a_medical_condition(own, drop):
    drop(own, tell(own, "epilepsy", "condition"))
    assert not any("epilepsy" in each["value"] for each in listed(own))
    assert Alert.objects.open().get(key="dropped").gravity == Gravity.HIGH
    assert "epilep" not in str(list(Alert.objects.values()))


def test_nobody_is_told_of_a_change_that_is_theirs_or_staffs_or_loosens_nothing(api, own):
    own.delete(f"/api/facts/{tell(own, 'vegan', 'diet')}")
    pk = tell(own, "epilepsy", "condition")
    assert own.patch(f"/api/facts/{pk}", {"value": "epilepsy since 2019"}).status_code == 200
    api.delete(f"/api/facts/{pk}")
    assert (listed(own), open_alerts()) == ([], [])


def test_limits_from_staff_keep_a_members_own_constraint_in_place(api, own):
    pk = tell(own, "peanuts")
    put(api, pk, avoid_foods=["peanut", "sesame"])
    tries = [own.delete(f"/api/facts/{pk}"), own.patch(f"/api/facts/{pk}", {"value": "kiwi"})]
    assert ([each.status_code for each in tries], open_alerts()) == ([403, 403], ["request"])


def test_limits_set_for_other_words_still_hold_but_settle_nothing(api, ada):
    pk = tell(api, "quandong")
    put(api, pk, avoid_foods=["plum"])
    api.patch(f"/api/facts/{pk}", {"value": "wattleseed"})
    [after] = listed(api)
    assert (after["status"], open_alerts()) == ("needs_review", ["review"])
    assert after["limits"]["avoid_foods"] == ["every food", "plum"]


@pytest.mark.parametrize("category", ["constraint", "context"])
def test_no_path_lets_a_member_remove_what_staff_set(api, own, ada, model, category):
    pk = tell(api, "peanuts", category=category)
    put(api, pk, avoid_foods=["peanut"])
    fact = {"category": category, "key": "allergy"}
    tools = "/api/user/ada/tools"
    for attempt in [
        lambda: own.delete(f"/api/facts/{pk}"),
        lambda: own.patch(f"/api/facts/{pk}", {"value": "none"}),
        lambda: own.patch(f"/api/facts/{pk}", {"category": "preference", "key": "snack"}),
        lambda: own.post(f"{tools}/forget_user_info", fact),
        lambda: tell(own, "none", category=category, mode="replace"),
        # In a chat the words are the member's, whoever's key carries them.
        lambda: (
            model.script(calls(Call("forget_user_info", fact | {"value": "peanuts"})), respond())
            or chat(api, "Forget my peanut allergy")
        ),
    ]:
        attempt()
        assert (pk, "peanuts") in [(each["id"], each["value"]) for each in listed(own)]
        [alert] = Alert.objects.open()
        assert alert.key == f"request:{pk}"
        api.post(f"/api/alerts/{alert.pk}/resolve")
    assert api.delete(f"/api/facts/{pk}").status_code == 204


def test_neither_extraction_nor_deleting_its_message_removes_it_but_erasure_does(own, ada, model):
    now = timezone.now()
    said = add_message(member=ada, role="user", text="I have asthma", sent_at=now)
    fact = {"category": "context", "key": "lungs", "value": "asthma"}
    kept = store_fact(member=ada, now=now, source_id=said.pk, by_staff=True, **fact)
    later = add_message(member=ada, role="user", text="My lungs are fine", sent_at=timezone.now())
    mark_for_extraction(later)
    found = {"message": 1}
    model.script({"facts": [fact | found | {"value": "fine"}]})
    assert [each.value for each in extract_facts(ada)] == ["fine"]
    assert own.delete(f"/api/messages/{said.pk}").status_code == 204
    assert [each["id"] for each in listed(own)] == [kept.pk]
    assert own.delete("/api/user/ada").status_code < 300
    run_jobs()
    assert (Alert.objects.count(), ConstraintReview.objects.count()) == (0, 0)


def test_a_health_fact_binds_in_any_category_and_no_alert_repeats_it(api, own, ada):
    pk = tell(own, "allergic to shellfish", "about me", "identity")
    tell(own, "tall", "about me", "identity")
    marked = {"category": "context", "key": "stan", "value": "po zawale", "is_health_matter": True}
    store_fact(member=ada, now=timezone.now(), **marked)
    assert [each["status"] for each in listed(api)] == ["needs_review"] * 2
    assert sorted(Alert.objects.values_list("gravity", flat=True)) == [Gravity.MEDIUM, Gravity.HIGH]
    own.delete(f"/api/facts/{pk}")
    assert open_alerts() == ["review"]
    assert "shellfish" not in str(list(Alert.objects.values()))


def test_a_models_proposal_only_tightens(api, ada, model):
    tell(api, "maapähkinä")
    tell(api, "vegan", "diet")
    model.script({"avoid_foods": ["Peanuts", "<b>"], "max_effort": "hard", "avoid_strains": ["x"]})
    run_jobs(early=True)
    after = listed(api)[1]
    assert (len(model.requests), after["status"]) == (1, "needs_review")
    assert listed(api)[0]["groups"] == ["vegan"]
    assert after["proposed_limits"] == NOTHING | {"avoid_foods": ["peanut"]}
    assert after["limits"] == NOTHING | {"avoid_foods": ["every food", "peanut"]}


def test_staff_settle_one_in_a_form(api, own, ada, admin_client):
    pk = tell(api, "<b>penuts</b>")
    own.delete(f"/api/facts/{pk}")
    address = f"/admin/routines/memberconstraint/{pk}/change/"
    home = admin_client.get("/admin/").text
    assert (home.count(address), home.count("&lt;b&gt;penuts")) == (2, 2)
    assert address in admin_client.get("/admin/routines/memberconstraint/?status=needs_review").text
    page = admin_client.get(address)
    assert page.context["form"].initial["avoid_foods"] == ["every food", "peanut"]
    form = {"seen": page.context["form"].initial["seen"]}
    assert "Either set a limit" in admin_client.post(address, form).text
    form |= {"avoid_foods": "Peanuts", "applies_to_0": "food", "from_0": "20:00"}
    assert "both times" in admin_client.post(address, form).text
    assert "changed after" in admin_client.post(address, form | {"seen": "old"}).text
    assert admin_client.post(address, form | {"to_0": "07:00"}).status_code == 302
    [after] = listed(api)
    assert (after["status"], after["limits"]["avoid_foods"]) == ("understood", ["peanuts"])
    assert (len(after["limits"]["hours"]), open_alerts()) == (1, [])
    admin_client.post(address.replace("change", "remove"))
    assert listed(api) == []


def test_a_new_term_reaches_the_members_it_affects(api, ada, admin_client):
    tell(api, "quandongs")
    term = {"name": "Quandong", "kind": "food", "counts_as": "stoen fruit"}
    assert (
        "Not in the table: stoen fruit" in admin_client.post("/admin/routines/term/add/", term).text
    )
    admin_client.post("/admin/routines/term/add/", term | {"counts_as": "stone fruit"})
    assert listed(api)[0]["limits"]["avoid_foods"] == ["quandong"]
    run_jobs()
    assert open_alerts() == []
    added = Term.objects.get(name="quandong")
    admin_client.post(f"/admin/routines/term/{added.pk}/delete/", {"post": "yes"})
    run_jobs()
    assert (listed(api)[0]["status"], open_alerts()) == ("needs_review", ["review"])
