import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.db import IntegrityError, connection

from holistic.errors import Invalid
from holistic.llm.tools import ToolContext, call_tool
from memory.facts import editing
from memory.models import Fact
from tests.support.api import Api
from tests.support.queries import queries_for

NOW = datetime(2027, 1, 11, 9, tzinfo=UTC)


def use(name, member, now=NOW, **arguments):
    return call_tool(name, ToolContext(member, now), arguments)


def store(member, key, value, category="preference", **more):
    return use("store_user_info", member, category=category, key=key, value=value, **more)


def values(member):
    """The current values, then the replaced ones."""
    rows = member.facts.order_by("pk").values_list("value", flat=True)
    return list(rows.filter(replaced_at=None)), list(rows.exclude(replaced_at=None))


def test_a_new_name_replaces_the_old_and_keeps_it_with_its_dates(api, ada):
    store(ada, "first_name", "Ana", "identity")
    store(ada, "First Name", "Anna", "identity", now=NOW + timedelta(1))
    assert [row["value"] for row in api.get("/api/user/ada/facts").json()["results"]] == ["Anna"]
    history = api.get("/api/user/ada/facts?history=true").json()["results"]
    assert [(row["value"], row["stated_at"], row["replaced_at"]) for row in history] == [
        ("Ana", "2027-01-11T09:00:00Z", "2027-01-12T09:00:00Z"),
        ("Anna", "2027-01-12T09:00:00Z", None),
    ]


def test_a_contradiction_stands_and_a_refused_one_empties_nothing(ada):
    store(ada, "olives", "loves olives")
    store(ada, "olives", "hates olives")
    with pytest.raises(Invalid):
        editing.store_fact(member=ada, category="preference", key="olives", value=" ", now=NOW)
    assert values(ada) == (["hates olives"], ["loves olives"])


def test_constraints_add_unless_told_to_replace(ada):
    for allergen in ("peanuts", "shellfish", "Peanuts."):
        store(ada, "allergy", allergen, "constraint")
    assert values(ada) == (["peanuts", "shellfish"], [])
    store(ada, "allergy", "shellfish", "constraint", mode="replace")
    assert values(ada) == (["shellfish"], ["peanuts"])


def test_the_database_refuses_a_duplicate(ada):
    store(ada, "drink", "tea")
    with pytest.raises(IntegrityError):
        Fact(member=ada, category="preference", key="DRINK", value="Tea", stated_at=NOW).save()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("given", "replaced"), [("aaaaaa", 0), ("abcdef", 5)])
def test_writes_at_once_leave_one_current_row(ada, given, replaced):
    start = threading.Barrier(len(given))

    def write(value):
        start.wait()
        try:
            return store(ada, "drink", value).ok
        finally:
            connection.close()

    with ThreadPoolExecutor(len(given)) as pool:
        assert all(pool.map(write, given))
    assert [len(rows) for rows in values(ada)] == [1, replaced]


def test_recall_user_info(ada, bob):
    store(ada, "favourite drink", "tea")
    store(ada, "allergy", "peanuts", "constraint")
    store(bob, "favourite drink", "coffee")

    def known(**arguments):
        return [fact["value"] for fact in use("recall_user_info", ada, **arguments).data["facts"]]

    assert known(category="all") == ["peanuts", "tea"]
    assert known(category="constraint") == ["peanuts"]
    assert known(category="all", specific_key="favouriteDrink") == ["tea"]


def test_forgetting_a_key_erases_its_history(ada, bob):
    for member in (ada, bob):
        store(member, "drink", "tea"), store(member, "drink", "mate")
    assert use("forget_user_info", ada, category="preference", key="Drink").ok
    assert (values(ada), values(bob)) == (([], []), (["mate"], ["tea"]))
    assert not use("forget_user_info", ada, category="preference", key="drink").ok


def test_forgetting_one_value_leaves_the_others(ada):
    store(ada, "allergy", "peanuts", "constraint"), store(ada, "allergy", "soy", "constraint")
    missed = use("forget_user_info", ada, category="constraint", key="allergy", value="nuts")
    assert (missed.ok, sorted(missed.data["values"])) == (False, ["peanuts", "soy"])
    use("forget_user_info", ada, category="constraint", key="allergy", value="Peanuts")
    assert values(ada) == (["soy"], [])


def test_a_correction_keeps_the_id_and_never_moves_the_fact(api, ada, bob):
    store(ada, "drink", "water")
    path = f"/api/facts/{store(ada, 'drink', 'tea').data['id']}"
    change = {"key": "morning drink", "value": "mate", "user_id": "bob", "member": bob.pk}
    assert api.patch(path, change).json()["errors"].keys() == {"user_id", "member"}
    del change["user_id"], change["member"]
    assert api.patch(path, change).json() == api.get(path).json()
    assert (values(ada), values(bob)) == ((["mate"], ["water", "tea"]), ([], []))
    assert api.delete(path).status_code == 204
    assert values(ada) == ([], [])


def test_refused_corrections(api, ada):
    old, _, soy = (
        store(ada, "milk", value, **more).data["id"]
        for value, more in [("cow", {}), ("oat", {}), ("soy", {"mode": "add"})]
    )
    tries = [(old, {"value": "x"}), (soy, {"value": "Oat"}), (soy, {"key": "_"})]
    tries += [(soy, {"category": "mood"}), (10**30, {})]
    statuses = [api.patch(f"/api/facts/{pk}", change).status_code for pk, change in tries]
    assert statuses == [409, 409, 400, 400, 404]
    assert values(ada) == (["oat", "soy"], ["cow"])


def test_a_strangers_fact_is_not_found(ada, bob):
    path, hers = f"/api/facts/{store(bob, 'drink', 'tea').data['id']}", Api(member=ada)
    answers = [hers.get(path), hers.patch(path, {"value": "x"}), hers.delete(path)]
    assert [answer.status_code for answer in answers] == [404] * 3


def test_past_the_limit_a_fact_can_be_replaced_but_not_added(ada, monkeypatch):
    monkeypatch.setattr(editing, "MAX_CURRENT_FACTS", 1)
    stored = [store(ada, key, value).ok for key, value in ("ax", "ay", "bz")]
    assert (stored, values(ada)) == ([True, True, False], (["y"], ["x"]))


def test_listeners_hear_of_each_real_change(ada, monkeypatch):
    changes = []
    monkeypatch.setattr(editing, "_listeners", [])
    editing.on_change(changes.append)
    store(ada, "drink", "tea"), store(ada, "drink", "tea"), store(ada, "drink", "mate")
    use("forget_user_info", ada, category="preference", key="drink")
    heard = [([f.value for f in c.added], [f.value for f in c.removed]) for c in changes]
    assert heard == [(["tea"], []), (["mate"], ["tea"]), ([], ["mate"])]


def test_staff_add_correct_and_forget_a_fact(admin_client, ada):
    page = "/admin/memory/fact/"
    form = {"member": ada.pk, "category": "constraint", "key": "allergy"}
    for value in ("soy", "<b>nuts</b>"):
        admin_client.post(f"{page}add/", {**form, "value": value})
    nuts = f"{page}{ada.facts.latest('pk').pk}/"
    refused = admin_client.post(f"{nuts}change/", {**form, "value": "Soy"})
    assert "The member already has this fact." in refused.text
    admin_client.post(f"{nuts}change/", {**form, "value": "peanuts"})
    assert values(ada) == (["soy", "peanuts"], ["<b>nuts</b>"])
    assert "&lt;b&gt;nuts&lt;/b&gt;" in admin_client.get(f"{nuts}change/").text
    many = queries_for(admin_client, page)
    admin_client.post(f"{nuts}delete/", {"post": "yes"})
    assert values(ada) == (["soy"], [])
    assert queries_for(admin_client, page) == many
    assert not LogEntry.objects.filter(object_repr__contains="nuts")
