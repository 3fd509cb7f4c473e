import json
from contextlib import contextmanager
from datetime import timedelta
from itertools import groupby

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from benchmarks.harness.replies import Say
from formulas.models import Dataset, Document, Run, Seed
from holistic.accounts.models import User
from holistic.accounts.practice_members import ensure_practice_member
from holistic.jobs.models import Job
from holistic.staff.panels import HOME, MEMBER
from memory.messages.editing import add_message
from routines.models import Assessment, ReadinessRule
from routines.readiness import notes_dataset
from routines.readiness.assess_notes import assess
from routines.readiness.jobs import queue_assessments
from routines.sleep.editing import add_sleep
from tests.support.api import Api, run_jobs
from tests.support.burnout import EXHAUSTED, SEED, is_reading, reader_and_coach
from tests.support.plans import coach, generate, tasks_of

RULES = "/api/readiness-rules"
FIELDS = {"STRAIN": "Depleted", "ABOUT": "Self", "LOST_SLEEP": False, "TOOK_REST": False}
NOT_RELEVANT = {"relevant": False, "evidence": [], **dict.fromkeys(FIELDS)}


@pytest.fixture
def rule(api, model, monkeypatch):
    monkeypatch.setenv("HOLISTIC_EMBEDDINGS", "off")
    model.default = reader_and_coach
    seed = api.post("/api/seeds", {"seed": SEED}).json()["id"]
    return api.post(
        RULES, {"seed": seed, "verdict": "high risk", "readiness_mode": "Recovery"}
    ).json()


@pytest.fixture
def panel(rf, admin_user):
    def render(panels=HOME, user=admin_user, **subject):
        request = rf.get("/admin/")
        request.user = user
        shown = panels.render(request, now=timezone.now(), **subject)
        return "".join(p for p in shown if 'id="alerts"' in p or 'id="readiness"' in p)

    return render


def say(member, text, days_ago=0, role="user"):
    sent = timezone.now() - timedelta(days=days_ago)
    return add_message(member=member, role=role, text=text, sent_at=sent)


def sweep(later=timedelta()):
    queue_assessments(timezone.now() + later)
    run_jobs()


def attention(api):
    rows = api.get("/api/assessments?needs_attention=true").json()["results"]
    return [(row["user_id"], row["verdict"]) for row in rows]


def readiness(plan):
    return plan["readiness_mode"], plan["readiness_source"]


def test_a_verdict_sets_the_mode_and_only_new_text_costs_calls(api, ada, bob, rule, model):
    say(ada, f"Nice weather. {EXHAUSTED}")
    say(ada, "You sound exhausted.", role="assistant")
    say(ada, "Long ago I was exhausted.", days_ago=16)
    plan = generate(api)
    assert readiness(plan) == ("Recovery", "rule")
    assert plan["readiness_reason"] == "Their recent notes gave Burnout risk: High Risk."
    assert list(map(is_reading, model.requests)) == [True, False]

    generate(api, force_new=True)
    assert len(model.requests) == 3
    check_in = {"status": "skipped", "notes": "Too tired."}
    api.post(f"/api/plan-items/{tasks_of(generate(api))[0]['id']}/check-in", check_in)
    asked = generate(api, force_new=True, readiness_mode="Performance")
    assert list(map(is_reading, model.requests[3:])) == [True, False]
    assert readiness(asked) == ("Performance", "request")

    found = api.get(f"/api/assessments/{plan['influences'][0]['ref']}").json()
    quotes = [(each["source"], each["quote"]) for each in found["evidence"]]
    assert quotes == [("check_in", "Too tired."), ("message", EXHAUSTED)]
    assert Run.objects.count() == 1
    assert readiness(generate(api, "bob")) == ("Productive", "default")


def test_undecided_never_reads_as_all_is_well(api, ada, rule, model, panel):
    api.post(RULES, {"seed": rule["seed"], "verdict": "Low Risk", "readiness_mode": "Performance"})
    woke = timezone.now().replace(year=2099, month=1, day=12, hour=6)
    add_sleep(member=ada, start=woke - timedelta(hours=8), end=woke, score=95)
    assert readiness(generate(api)) == ("Performance", "wearable")
    say(ada, EXHAUSTED)
    model.default = lambda seen: Say("{", cut_off=True) if is_reading(seen) else coach()(seen)
    plan = generate(api, force_new=True)
    assert readiness(plan) == ("Productive", "rule")
    doubt = "1 note could not be read, so it may be High Risk or Watch or Low Risk."
    assert plan["warnings"] == [f"Burnout risk: undecided. {doubt}"]
    assert attention(api) == [("ada", None)]
    assert doubt in panel()

    model.default, calls = reader_and_coach, len(model.requests)
    sweep()
    assert len(model.requests) == calls
    assert readiness(generate(api, force_new=True)) == ("Recovery", "rule")


def test_the_gentlest_rule_wins(api, ada, rule):
    recent = {"verdict": "Low Risk", "days": 2, "readiness_mode": "Performance", "flag": False}
    api.post(RULES, {"seed": rule["seed"], **recent})
    say(ada, "A little tired.")
    assert readiness(generate(api)) == ("Performance", "rule")
    assert attention(api) == []
    say(ada, EXHAUSTED, days_ago=5)
    assert readiness(generate(api, force_new=True)) == ("Recovery", "rule")


def test_a_flag_needs_no_plan_and_returns_only_with_news(
    api, ada, rule, model, panel, admin_client
):
    say(ada, "<i>So</i> exhausted.")
    sweep()
    assert "&lt;i&gt;So&lt;/i&gt; exhausted." in panel()
    jobs = Job.objects.count()
    sweep()
    assert Job.objects.count() == jobs

    row = Assessment.objects.get()
    page = f"/admin/routines/assessment/{row.pk}"
    assert "exhausted." in admin_client.get(f"{page}/change/").text
    assert "High Risk" in admin_client.get("/admin/routines/assessment/?attention=needed").text
    admin_client.post(f"/admin/alerts/alert/{row.alert_id}/resolve/", {"revision": 1})
    assert attention(api) == []
    assert "Resolved by admin" in panel(MEMBER, member=ada)

    model.script(NOT_RELEVANT)
    say(ada, "Bought a notebook.")
    sweep()
    assert attention(api) == []
    say(ada, "Still tired.")
    sweep()
    assert attention(api) == [("ada", "High Risk")]
    assert api.post(f"/api/assessments/{row.pk}/seen").json()["seen_at"]


def test_copies_go_with_their_message_and_with_the_rule(api, ada, rule):
    message = say(ada, EXHAUSTED)
    say(ada, "A little tired.")
    sweep()
    message.delete()
    sweep()
    assert [each.text for each in Document.objects.all()] == ["A little tired."]
    assert attention(api) == []
    api.patch(f"{RULES}/{rule['id']}", {"is_active": False})
    assert api.get("/api/assessments").json()["results"] == []
    sweep()
    assert not Dataset.objects.exists()
    assert not ada.alerts.open()


def test_a_rule_that_its_seed_outgrew_says_so(api, ada, rule):
    say(ada, EXHAUSTED)
    renamed = json.loads(json.dumps(SEED).replace("High Risk", "Severe"))
    assert api.post(f"/api/seeds/{rule['seed']}/versions", {"seed": renamed}).status_code == 201
    assert generate(api)["warnings"] == [
        "Burnout risk: Severe. The seed no longer gives “High Risk”, so that rule can't apply."
    ]
    assert attention(api) == [("ada", "Severe")]


def test_faulty_rules_are_refused(api, rule, admin_client):
    good = {"seed": rule["seed"], "verdict": "Watch"}
    unknown = api.post(RULES, good | {"verdict": "Hihg"}).json()["errors"]
    assert unknown == {"verdict": ["The seed's verdicts are: High Risk, Watch, Low Risk."]}
    for fault in ({"flag": False}, {"days": 0}, {"seed": 0}, {"readiness_mode": "Rest"}):
        assert api.post(RULES, good | fault).status_code == 400
    assert api.post(RULES, good | {"verdict": "HIGH RISK"}).status_code == 409
    add, form = "/admin/routines/readinessrule/add/", good | {"days": 14, "is_active": "on"}
    assert "a flag, or both" in admin_client.post(add, form).text
    assert (
        "already exists" in admin_client.post(add, form | {"verdict": "high risk", "flag": 1}).text
    )
    assert admin_client.post(add, form | {"flag": "on"}).status_code == 302
    assert [each["verdict"] for each in api.get(RULES).json()["results"]] == ["High Risk", "Watch"]


def test_flags_are_for_staff_with_the_permission(ada, rule, panel, client):
    say(ada, EXHAUSTED)
    sweep()
    assert {Api(member=ada).get(path).status_code for path in (RULES, "/api/assessments")} == {403}
    user = User.objects.create_user("viewer", is_staff=True)
    assert panel(user=user) == ""
    user.groups.add(Group.objects.get(name="Viewer"))
    shown = panel(user=User.objects.get(pk=user.pk))
    assert EXHAUSTED in shown
    assert "Resolve" not in shown
    client.force_login(user)
    assert client.post(f"/admin/alerts/alert/{ada.alerts.get().pk}/resolve/").status_code == 403


def test_a_note_with_none_of_the_seeds_keywords_is_still_read(api, ada, rule, settings):
    settings.HOLISTIC_LLM_MODEL = ""
    say(ada, "I have been writing goodbye letters.")
    sweep()
    assert attention(api) == [("ada", None)]


def test_an_unread_note_does_not_make_a_flagged_members_alert_milder(api, ada, rule, settings):
    say(ada, EXHAUSTED)
    sweep()
    settings.HOLISTIC_LLM_MODEL = ""
    say(ada, "Good morning.")
    sweep()
    assert attention(api) == [("ada", None)]
    assert [each["gravity"] for each in api.get("/api/alerts").json()["results"]] == ["high"]


def test_an_alert_quotes_the_note_that_counted_most(ada, rule, panel):
    say(ada, EXHAUSTED, days_ago=1)
    say(ada, "A little tired.")
    sweep()
    assert (EXHAUSTED in panel(), "A little tired." in panel()) == (True, False)


def test_the_members_page_leads_with_the_note_that_counted_most(ada, rule, admin_client):
    say(ada, EXHAUSTED, days_ago=1)
    say(ada, "A little tired.")
    sweep()
    page = admin_client.get(f"/admin/accounts/member/{ada.pk}/").text
    readiness = page.partition('id="readiness"')[2].partition("</section>")[0]
    assert readiness.index(EXHAUSTED) < readiness.index("A little tired.")


def test_a_coachs_label_reopens_an_alert_that_was_seen_while_undecided(
    api, ada, rule, settings, client
):
    settings.HOLISTIC_LLM_MODEL = ""
    say(ada, EXHAUSTED)
    sweep()
    row = Assessment.objects.get()
    api.post(f"/api/assessments/{row.pk}/seen")
    assert attention(api) == []
    coach = User.objects.create_user("coach", is_staff=True)
    coach.groups.add(Group.objects.get(name="Coach"))
    client.force_login(coach)
    form = client.get(f"/admin/routines/assessment/{row.pk}/label/")["Location"]
    done = client.post(form, {f"field-{name}": value for name, value in FIELDS.items()})
    assert done["Location"] == f"/admin/accounts/member/{ada.pk}/"
    [alert] = api.get("/api/alerts?is_open=true").json()["results"]
    assert (alert["summary"], alert["gravity"]) == ("Burnout risk: High Risk.", "high")


def test_a_practice_chat_is_not_judged(api, rule, model):
    say(ensure_practice_member(1), EXHAUSTED)
    sweep()
    assert (attention(api), model.requests) == ([], [])


def test_a_seed_cannot_be_deleted_while_a_rule_uses_it(rule, admin_client):
    seed = Seed.objects.get()
    address = f"/admin/formulas/seed/{seed.pk}/delete/"
    assert f"{seed}: High Risk" in admin_client.post(address, {"post": "yes"}).text
    ReadinessRule.objects.get().delete()
    admin_client.post(address, {"post": "yes"})
    assert not Seed.objects.exists()


def test_notes_are_copied_and_dropped_a_few_at_a_time(ada, rule, monkeypatch):
    monkeypatch.setattr(notes_dataset, "NOTES_AT_ONCE", 2)
    for n in range(5):
        say(ada, f"Note {n}.")
    counts = []

    @contextmanager
    def writing():
        yield
        counts.append(Document.objects.count())

    assess(ada, timezone.now(), writing=writing)
    ReadinessRule.objects.all().delete()
    assess(ada, timezone.now(), writing=writing)
    assert [count for count, _ in groupby(counts)] == [0, 2, 4, 5, 3, 1, 0]
    assert not Dataset.objects.exists()
