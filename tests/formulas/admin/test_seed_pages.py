import json
import re

import pytest
from django.utils import timezone

from formulas import demo
from formulas.admin.seed_display import rules_of, side_by_side
from formulas.models import Compilation, KeywordSuggestion, Seed
from holistic.accounts.actors import SYSTEM
from tests.formulas.judging import SEED, add_version, seed_with, version_of
from tests.support.api import run_jobs

ROOT = "/admin/formulas"
AGENDA = (demo.EXAMPLES / "overtraining.md").read_text()


def test_each_rule_stands_beside_its_own_json(db):
    demo.load(timezone.now())
    version = Seed.objects.get().latest
    rules = {rule.title: rule for rule in rules_of(version)}
    assert rules["Rest points"].lines == [
        "For each relevant document where about is “Self” and took rest is yes, add -2."
    ]
    assert json.loads(rules["Verdict"].json) == version.definition["compute"][-1]


def test_saving_adds_a_version_only_when_it_changed(admin_client):
    admin_client.post(f"{ROOT}/seed/add/", {"source": json.dumps(SEED)})
    seed = Seed.objects.get()

    def save(definition, name):
        form = {"name": name, "source": json.dumps(definition)}
        return admin_client.post(f"{ROOT}/seed/{seed.pk}/edit/", form)

    refused = save(seed_with(points="MISSING"), "Lost")
    assert "compute[0].expr" in refused.context["form"].errors["source"][0]
    assert re.search(r'<textarea name="source"[^>]*aria-invalid="true"[^<]*MISSING', refused.text)
    assert Seed.objects.get().name == "Injury risk"
    save(SEED, "Renamed")
    save(seed_with(points="2"), "Renamed")
    assert [(str(v), v.author) for v in Seed.objects.get().versions.order_by("number")] == [
        ("Renamed v1", "admin"),
        ("Renamed v2", "admin"),
    ]


def test_a_failed_compile_gives_the_agenda_back_and_an_edit_is_the_next_version(admin_client):
    def compiled(agenda, **form):
        sent = admin_client.post(f"{ROOT}/compilation/add/", {"agenda": agenda, **form})
        run_jobs()
        return admin_client.get(sent.url, follow=True)

    assert "Version 1" in compiled(AGENDA).text
    seed = Seed.objects.get()
    failed = compiled("Be <b>kind.", seed=seed.pk)
    assert "Be &lt;b&gt;kind.</textarea>" in failed.text
    assert failed.context["form"]["seed"].value() == seed.pk
    revised = compiled(AGENDA.replace("8 points", "9 points"), seed=seed.pk)
    assert revised.context["version"] == seed.version(2)
    assert [each.status for each in Compilation.objects.order_by("pk")] == [
        *("compiled", "failed", "compiled")
    ]


@pytest.fixture
def tried(admin_client):
    address = f"{ROOT}/seedversion/{version_of().pk}/try/"
    return lambda *rows: admin_client.post(address, {"rows": rows}, "application/json")


def test_tried_rows_get_a_verdict_and_can_become_an_example(admin_client, tried):
    assert tried().context["verdict"] == "Low Risk"
    answer = tried({"SEVERITY": "Mild"}, {"SEVERITY": "Severe"})
    assert answer.context["figures"] == [("Score", "11")]
    form = admin_client.get(answer.context["keep"]).context["adminform"].form
    assert (form.initial["verdict"], form.initial["rows"][1]) == (
        "High Risk",
        {"SEVERITY": "Severe"},
    )


def test_a_faulty_row_is_named(tried):
    refused = tried({"SEVERITY": "Mild"}, {"SEVERITY": "Awful"})
    assert (refused.status_code, list(refused.json()["errors"])) == (400, ["rows[1].SEVERITY"])


def test_two_versions_differ_only_where_they_were_changed(admin_client):
    first = version_of()
    changed = seed_with(points="CASE SEVERITY WHEN 'Severe' THEN 12 ELSE 1 END")
    changed["compute"].insert(0, {"name": "N_NOTES", "op": "count"})
    second = add_version(actor=SYSTEM, seed=first.seed, definition=changed)
    added, score = (pair for pair in side_by_side(first, second) if pair.change)
    assert (added.title, added.change, added.before) == ("Number of notes", "Added", [])
    assert [line.differs for line in score.after] == [False, True, False]
    page = admin_client.get(f"{ROOT}/seedversion/{second.pk}/diff/?with=nonsense").text
    assert re.findall("<del[^>]*>(.*?)</del>", page) == ["<b>10</b> if severity is “Severe”"]


def test_accepting_suggestions_adds_a_version(admin_client):
    seed = version_of().seed
    chosen = KeywordSuggestion.objects.create(seed=seed, keyword="limp")
    form = {"action": "accept", "_selected_action": [chosen.pk]}
    admin_client.post(f"{ROOT}/keywordsuggestion/", form)
    assert seed.latest.definition["filter"]["keywords"] == ["pain", "ache", "limp"]
