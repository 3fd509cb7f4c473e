import re

import pytest
from django.contrib.auth.models import Permission
from django.test import Client
from django.utils import timezone

from formulas import demo
from formulas.admin import verdicts
from formulas.models import Dataset, Example, Label, Reading, Run, Verdict
from formulas.runs.comparisons import start_comparison
from holistic.accounts.actors import SYSTEM
from tests.formulas.judging import (
    TODAY,
    add_version,
    dataset_of,
    reader,
    run_of,
    seed_with,
    table,
    version_of,
)
from tests.support.api import run_jobs
from tests.support.queries import queries_for

ROOT = "/admin/formulas"


def page_of(row):
    return f"{ROOT}/{row._meta.model_name}/{row.pk}/change/"


def compared_with_a_revision(run, definition):
    version = add_version(actor=SYSTEM, seed=run.version.seed, definition=definition)
    versions = {"before": run.version, "after": version}
    comparison, _ = start_comparison(actor=SYSTEM, dataset=run.dataset, as_of=TODAY, **versions)
    run_jobs()
    return comparison


def pages_about(run, comparison):
    reading = Reading.objects.filter(verdict__run=run).earliest("pk")
    rows = [run, run.version, run.version.seed, run.dataset, comparison, reading, reading.verdict]
    pages = [page_of(row) for row in rows] + [f"{ROOT}/{row._meta.model_name}/" for row in rows]
    pages += [f"{ROOT}/{name}/add/" for name in ("run", "comparison", "compilation", "dataset")]
    return [*pages, f"{ROOT}/seedversion/{comparison.after.version_id}/diff/", f"{ROOT}/example/"]


@pytest.mark.parametrize(("limit", "offered"), [(3, None), (4, 4), (None, None)])
def test_resuming_does_not_offer_a_limit_that_is_used_up(admin_client, limit, offered):
    run = run_of(dataset_of(("ada", "Pain.")))
    Run.objects.update(max_calls=limit, model_calls=3)
    form = admin_client.get(f"{ROOT}/run/{run.pk}/resume/").context["form"]
    assert form["max_calls"].value() == offered


def test_the_demo_has_real_verdicts_and_its_links_lead_somewhere(admin_client):
    demo.load(timezone.now())
    run = Run.objects.earliest("pk")
    assert [(v.label, v.output["SCORE"]) for v in run.verdicts.order_by("subject")] == [
        ("High Risk", 16),
        ("Watch", 4),
        ("Low Risk", 1),
        ("", 2),
    ]
    rows = [run, run.version, run.dataset, run.verdicts.earliest("subject")]
    assert [step.name for step in admin_client.get(page_of(rows[-1])).context["workings"]] == [
        *("VERDICT", "SCORE", "STRAIN_POINTS", "SLEEP_POINTS", "REST_POINTS", "N_INCIDENTS")
    ]
    text = "".join(admin_client.get(page_of(row)).text for row in rows)
    links = {link.replace("&amp;", "&") for link in re.findall(f'href="({ROOT}/[^"]+)"', text)}
    assert len(links) > 15
    assert [link for link in links if admin_client.get(link).status_code != 200] == []


def test_a_refused_upload_keeps_its_options_and_a_good_one_goes_on_to_the_run(admin_client):
    def upload(**form):
        sent = admin_client.post(f"{ROOT}/dataset/add/?version=7", form)
        assert "data-job" in admin_client.get(sent.url).text
        run_jobs()
        return admin_client.get(sent.url)

    refused = upload(file=table(header=["note"]), name="Spring")
    assert "No column is named" in refused.context["failure"]
    assert refused.context["form"]["name"].value() == "Spring"
    done = upload(file=table(("ada", "Pain.")))
    assert done.url == f"{ROOT}/run/add/?version=7&dataset={Dataset.objects.get().pk}"


def test_the_cost_is_counted_without_a_call_and_a_run_can_be_cancelled(admin_client, model):
    dataset = dataset_of(("ada", "Pain."), ("bob", "An ache."), ("bob", "Fine."))
    chosen = {"version": version_of().pk, "dataset": dataset.pk}
    counting = admin_client.post(f"{ROOT}/run/estimate/", chosen, "application/json").json()
    run_jobs()
    assert "Up to 3 model calls" in admin_client.get(counting["cost"]).text
    admin_client.post(f"{ROOT}/run/add/", chosen | {"as_of": TODAY, "early_stop": "proven"})
    admin_client.post(f"{ROOT}/run/{Run.objects.get().pk}/cancel/")
    run_jobs()
    assert (Run.objects.get().status, model.requests) == ("cancelled", [])


def test_the_queue_moves_on_and_ends_at_the_verdict(admin_client):
    dataset = dataset_of(("ada", "Pain."), ("ada", "More pain."), ("bob", "An ache."))
    run_of(dataset)
    first, _, bobs = Reading.objects.order_by("document__row")
    refused = admin_client.post(page_of(first), {"field-TREATED": "True"}).context["form"]
    assert (list(refused.errors), refused["TREATED"].value()) == (["SEVERITY"], "True")

    severe = {"field-SEVERITY": "Severe", "field-TREATED": "False"}
    assert admin_client.post(page_of(first), severe).url == page_of(bobs)
    assert admin_client.post(page_of(bobs), {"not_relevant": ""}).url == page_of(bobs.verdict)
    assert dict(Verdict.objects.values_list("subject", "label")) == {
        "ada": "High Risk",
        "bob": "Low Risk",
    }
    assert Label.objects.get(relevant=True).fields == {"SEVERITY": "Severe", "TREATED": False}

    admin_client.post(f"{ROOT}/dataset/{dataset.pk}/delete/", {"post": "yes"})
    assert (Dataset.objects.count(), Label.objects.count()) == (0, 0)


def test_the_queue_lists_a_document_once_for_each_seed(admin_client):
    first = run_of(dataset_of(("ada", "Pain.")))
    again, other = run_of(first.dataset, version=first.version), run_of(first.dataset)
    listed = admin_client.get(f"{ROOT}/reading/").context["cl"].result_list
    assert [reading.verdict.run for reading in listed] == [other, again]
    listed = admin_client.get(f"{ROOT}/reading/?verdict__run={first.pk}").context["cl"].result_list
    assert [reading.verdict.run for reading in listed] == [first]


def test_an_undecided_verdict_names_no_rule_as_applying(admin_client):
    verdict = run_of(dataset_of(("ada", "Pain."))).verdicts.get()
    step = admin_client.get(page_of(verdict)).context["workings"][0]
    assert (step.value, [taken for _, taken in step.branches]) == ("not known yet", [False, False])


def test_a_quote_links_to_the_page_that_holds_its_document(admin_client, model, monkeypatch):
    monkeypatch.setattr(verdicts, "DOCUMENTS_A_PAGE", 1)
    model.default = reader
    dataset = dataset_of(("ada", "Mild pain."), ("ada", "Ran. Severe pain."))
    verdict = run_of(dataset, early_stop="off").verdicts.get()
    mild, severe = dataset.documents.order_by("row")
    parts = admin_client.get(page_of(verdict)).context["workings"][1].parts
    assert [(part["adds"], part["quote"], part["address"]) for part in parts] == [
        ("+10", "Severe pain.", f"?page=2#document-{severe.pk}"),
        ("+1", "Mild pain.", f"#document-{mild.pk}"),
    ]
    assert "Ran. <mark>Severe pain.</mark>" in admin_client.get(f"{page_of(verdict)}?page=2").text


def test_markup_shows_as_text_on_every_page(admin_client, model):
    model.default = reader
    seed = seed_with(task_name="<xss>", description="<xss>", filter={"keywords": ["<xss>", "pain"]})
    seed["extract"]["fields"][0]["values"] |= {"<xss>": "<xss>"}
    seed["extract"]["fields"][1]["description"] = "<xss>"
    seed["compute"][1]["rules"][0]["then"] = "'<xss>'"
    run = run_of(dataset_of(("<xss>", "<xss>.\n<xss> Severe pain.")), seed)
    comparison = compared_with_a_revision(run, seed_with())
    answers = [admin_client.get(page) for page in pages_about(run, comparison)]
    label = {"field-SEVERITY": "Severe", "field-TREATED": "True"}
    answers.append(admin_client.post(page_of(Reading.objects.earliest("pk")), label, follow=True))
    assert "&lt;xss&gt; is now &lt;xss&gt;" in answers[-1].text
    trial = f"{ROOT}/seedversion/{run.version_id}/try/"
    answers.append(admin_client.post(trial, {"rows": [{"SEVERITY": "Severe"}]}, "application/json"))
    assert {(each.status_code, "<xss>" in each.text) for each in answers} == {(200, False)}


def test_queries_do_not_grow_with_rows(admin_client):
    def counts(size):
        rows = [(name, "Pain.", "Mild", "no") for n in range(size) for name in ("ada", f"s{n}")]
        rows += [(f"unread {n}", f"Pain {n}.", "", "") for n in range(size)]
        run = run_of(dataset_of(*rows, header=("subject", "text", "severity", "treated")))
        for _ in range(size):
            add_version(actor=SYSTEM, seed=run.version.seed, definition=seed_with())
            Run.objects.create(version=run.version, dataset=run.dataset, as_of=TODAY)
            Example.objects.create(seed=version_of().seed, name="None", as_of=TODAY, verdict="-")
        comparison = compared_with_a_revision(run, seed_with(points="10"))
        return [queries_for(admin_client, page) for page in pages_about(run, comparison)]

    assert counts(3) == counts(50)


@pytest.mark.parametrize(
    "page",
    [
        *("dataset/add", "compilation/add", "seed/{seed}/edit", "reading/{reading}/change"),
        *("run/add", "run/estimate", "run/{run}/resume", "run/{run}/cancel"),
    ],
)
def test_a_write_needs_its_permission_and_a_csrf_token(client, admin_user, django_user_model, page):
    run = run_of(dataset_of(("ada", "Pain.")))
    ids = {"run": run.pk, "seed": run.version.seed_id, "reading": Reading.objects.get().pk}
    viewer = django_user_model.objects.create(username="viewer", is_staff=True)
    viewer.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    client.force_login(viewer)
    tokenless = Client(enforce_csrf_checks=True)
    tokenless.force_login(admin_user)
    address = f"{ROOT}/{page.format(**ids)}/"
    assert [each.post(address).status_code for each in (client, tokenless)] == [403, 403]
