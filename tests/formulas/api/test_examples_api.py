import pytest

from formulas.compiling.outline import compile_outline
from formulas.models import Example
from tests.formulas.compiling.outline.samples import AGENDAS
from tests.formulas.judging import SEED, seed_with, version_of
from tests.support.api import Api

SEVERE = {"name": "One severe", "rows": [{"severity": " severe "}], "verdict": "high risk"}
LENIENT = seed_with(points="1")


@pytest.fixture
def url(db):
    return f"/api/seeds/{version_of().seed_id}"


def test_every_new_version_must_pass_the_saved_examples(api, url):
    saved = api.post(f"{url}/examples", SEVERE).json()
    assert (saved["rows"], saved["verdict"], saved["failure"]) == (
        [{"SEVERITY": "Severe"}],
        "High Risk",
        None,
    )
    refused = api.post(f"{url}/versions", {"seed": LENIENT})
    assert (refused.status_code, api.get(url).json()["version"]) == (400, 1)
    assert refused.json()["problems"][0] == {
        "severity": "error",
        "code": "example_failed",
        "path": "compute",
        "message": "The example 'One severe' fails. "
        "It should give 'High Risk', but gives 'Low Risk'.",
    }
    changed = api.patch(f"/api/examples/{saved['id']}", {"verdict": "Low Risk"}).json()
    assert changed["failure"] == "It should give 'Low Risk', but gives 'High Risk'."
    assert api.post(f"{url}/versions", {"seed": LENIENT}).status_code == 201
    assert [row["failure"] for row in api.get(f"{url}/examples").json()["results"]] == [None]
    assert api.delete(f"/api/examples/{saved['id']}").status_code == 204
    assert api.post(f"{url}/versions", {"seed": SEED}).status_code == 201


def test_a_version_may_drop_a_field_that_an_example_has(api, url):
    api.post(f"{url}/examples", SEVERE | {"rows": [{"SEVERITY": "Severe", "TREATED": True}]})
    smaller = seed_with(extract={"fields": SEED["extract"]["fields"][:1]})
    assert api.post(f"{url}/versions", {"seed": smaller}).status_code == 201


@pytest.mark.parametrize(
    ("change", "place"),
    [
        ({"name": "One severe"}, "name"),
        ({"rows": [{"SEVERITY": "Awful"}]}, "rows[0].SEVERITY"),
        ({"rows": [{}] * 1001}, "rows"),
        ({"verdict": "Fine"}, "verdict"),
    ],
)
def test_a_faulty_example_is_refused_with_its_place(api, url, change, place):
    api.post(f"{url}/examples", SEVERE)
    refused = api.post(f"{url}/examples", SEVERE | {"name": "Another"} | change)
    assert (refused.status_code, list(refused.json()["errors"])) == (400, [place])
    assert Example.objects.count() == 1


def test_a_members_key_reaches_no_example(api, url, ada):
    address = api.post(f"{url}/examples", SEVERE)["Location"]
    assert Api(member=ada).get(address).status_code == Api(member=ada).get(url).status_code != 200


def test_a_seed_is_held_to_its_agenda_when_checked_and_in_every_version(api):
    agenda = AGENDAS["burnout"]
    right, wrong = (compile_outline(text).seed for text in (agenda, agenda.replace("10", "11")))
    checked = api.post("/api/seeds/check", {"seed": wrong, "agenda": agenda}).json()
    assert (checked["valid"], [p["code"] for p in checked["problems"]]) == (
        False,
        ["wrong_verdict"],
    )
    stored = api.post("/api/seeds", {"seed": right, "agenda": agenda}).json()
    assert api.post(f"/api/seeds/{stored['id']}/versions", {"seed": wrong}).status_code == 400


def test_staff_save_an_example_in_admin(admin_client):
    form = {
        "seed": version_of().seed_id,
        "name": "<b>",
        "verdict": "low risk",
        "as_of": "2026-06-01",
    }
    refused = admin_client.post("/admin/formulas/example/add/", form | {"rows": '[{"X": 1}]'})
    assert "rows[0].X: The seed has no such field" in refused.text
    admin_client.post("/admin/formulas/example/add/", form | {"rows": '[{"SEVERITY": "severe"}]'})
    assert list(Example.objects.values_list("rows", "verdict", "author")) == [
        ([{"SEVERITY": "Severe"}], "Low Risk", "admin")
    ]
    assert "Fails. It should give" in admin_client.get("/admin/formulas/example/").text
