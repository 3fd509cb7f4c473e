import json
from datetime import timedelta

import pytest
from django.utils import timezone

from formulas.models import Document, Run, Seed
from holistic.accounts.models import StaffView
from memory.messages.editing import add_message
from routines.readiness.assess_notes import new_run
from tests.routines.readiness.test_rules import RULES, attention, sweep
from tests.support.admin_pages import staff
from tests.support.api import run_jobs
from tests.support.burnout import EXHAUSTED, SEED, reader_and_coach

FLAGGED = [("ada", "High Risk")]


def changed(old, new):
    return json.loads(json.dumps(SEED).replace(old, new))


STRICTER = changed(">= 10", ">= 50")


@pytest.fixture
def seed(api, ada, bob, model, no_embeddings):
    """Ada scores 10 and is flagged. Bob scores 1."""
    model.default = reader_and_coach
    made = api.post("/api/seeds", {"seed": SEED}).json()["id"]
    api.post(RULES, {"seed": made, "verdict": "High Risk", "readiness_mode": "Recovery"})
    for member, text in ((ada, EXHAUSTED), (bob, "A long day.")):
        add_message(member=member, role="user", text=text, sent_at=timezone.now())
    sweep()
    return Seed.objects.get()


def draft(api, seed, definition):
    made = api.post(f"/api/seeds/{seed.pk}/versions", {"seed": definition, "draft": True})
    return made["Location"]


def changes(api, version):
    found = api.get(f"{version}/effects").json()
    return {each["user_id"]: each["change"] for each in found["changes"]}


def review(seed):
    return f"/admin/formulas/seedversion/{seed.latest.pk}/review/"


def test_members_feel_an_edit_in_admin_only_once_it_is_published(api, client, seed, model):
    cases = api.get(f"/api/seeds/{seed.pk}/versions/1/cases").json()["cases"]
    example = api.post(f"/api/seeds/{seed.pk}/versions/1/cases", {"cases": [cases[1]["key"]]})
    client.force_login(staff("Analyst"))
    form = {"name": seed.name, "source": json.dumps(STRICTER)}
    client.post(f"/admin/formulas/seed/{seed.pk}/edit/", form)
    sweep()
    assert attention(api) == FLAGGED
    assert api.get(f"/api/seeds/{seed.pk}").json()["version"] == 1
    assert [each["version"] for each in api.get("/api/seeds").json()["results"]] == [1]

    assert "It should give" in client.post(review(seed), {"publish": "", "replaces": 1}).text
    stale = client.post(review(seed), {"publish": "", "replaces": 0})
    assert "nothing was published" in stale.text
    assert stale.context_data["form"]["replaces"].value() == 1
    accepted = example.json()["examples"][0]["id"]
    client.post(review(seed), {"publish": "", "replaces": 1, "restate": accepted})
    sweep()
    assert (attention(api), seed.examples.get().verdict) == ([], "Watch")
    assert len(model.requests) == 2


def test_a_discarded_trial_is_not_carried_into_the_next_edit(api, client, seed):
    first, second = draft(api, seed, STRICTER), draft(api, seed, changed(">= 10", ">= 60"))
    client.force_login(staff("Analyst"))
    assert "Discard this draft" in client.get(review(seed)).text
    client.post(review(seed), {"discard": "", "replaces": 1})
    assert (api.get(second).json()["status"], seed.working.number) == ("discarded", 2)
    assert api.post(f"{first}/discard").json()["status"] == "discarded"
    edit = client.get(f"/admin/formulas/seed/{seed.pk}/edit/").context["form"]
    assert json.loads(edit["source"].value()) == SEED
    assert api.post(f"/api/seeds/{seed.pk}/versions/1/discard").status_code == 409
    assert api.post(f"{first}/publish", {}).json()["status"] == "published"
    assert seed.working.number == 2


def test_the_preview_names_only_members_whose_alerts_the_user_may_see(api, client, seed, ada):
    draft(api, seed, STRICTER)
    lead = staff("Lead")
    ada.coaches.add(lead)
    for user, is_named in ((staff("Analyst"), False), (staff("Coach"), False), (lead, True)):
        client.force_login(user)
        page = client.get(review(seed))
        counts = [] if user.username == "coach" else [("No longer flagged", "bad", 1)]
        assert page.context["counts"] == counts
        assert (f"/{ada.pk}/" in page.text.partition('id="effects"')[2]) is is_named
    assert list(StaffView.objects.values_list("staff", "member")) == [("lead", ada.pk)]
    assert client.post(review(seed), {"publish": "", "replaces": 1}).status_code == 403


def test_the_preview_is_what_publishing_does_and_it_can_be_undone(api, seed):
    looser = draft(api, seed, changed(">= 10", ">= 1"))
    assert api.get(f"{looser}/effects").json()["changes"] == [
        {
            "user_id": "bob",
            "change": "flagged",
            "before": "Low Risk",
            "after": "High Risk, flagged, Recovery plans",
        }
    ]
    assert api.post(f"{looser}/publish", {"replaces": 1}).json()["status"] == "published"
    sweep()
    assert sorted(attention(api)) == [*FLAGGED, ("bob", "High Risk")]
    first = f"/api/seeds/{seed.pk}/versions/1"
    assert (api.get(first).json()["status"], changes(api, first)) == ("retired", {"bob": "cleared"})
    assert api.post(f"{first}/publish", {"replaces": 1}).status_code == 412
    api.post(f"{first}/publish", {})
    sweep()
    assert (attention(api), seed.working.number) == (FLAGGED, 1)


def test_a_changed_question_is_unknown_until_the_notes_are_read_ahead(api, seed, model):
    version = draft(api, seed, changed("slept badly", "slept poorly"))
    assert changes(api, version) == {"ada": "unknown", "bob": "unknown"}
    assert [api.post(f"{version}/effects").json()["members"] for _ in range(2)] == [2, 0]
    run_jobs()
    assert (changes(api, version), attention(api), Run.objects.count()) == ({}, FLAGGED, 2)
    api.post(f"{version}/publish", {})
    sweep()
    assert len(model.requests) == 4


def test_a_confirmed_rename_keeps_labels_and_is_seen_before_publishing(api, admin_client, seed):
    for document in Document.objects.all():
        fields = {"STRAIN": "Depleted" if document.subject == "ada" else "None", "ABOUT": "Self"}
        api.put(f"/api/seeds/{seed.pk}/labels/{document.pk}", {"fields": fields})
    reworded = json.dumps(changed("LOST_SLEEP", "BAD_NIGHT")).replace("badly", "poorly")
    version = draft(api, seed, json.loads(reworded))
    assert set(changes(api, version).values()) == {"unknown"}
    assert api.put(f"{version}/renames", {"renames": {"ABOUT": "BAD_NIGHT"}}).status_code == 400
    form = {"publish": "", "replaces": 1, "was_BAD_NIGHT": "LOST_SLEEP"}
    assert "Not published yet" in admin_client.post(review(seed), form, follow=True).text
    assert changes(api, version) == {}
    admin_client.post(review(seed), form)
    assert api.put(f"{version}/renames", {"renames": {}}).status_code == 409


def test_a_lost_verdict_is_warned_of(api, seed):
    found = api.get(f"{draft(api, seed, changed('High Risk', 'Urgent'))}/effects").json()
    assert "no longer gives “High Risk”" in found["warnings"][0]


def test_a_programs_change_is_published_at_once_without_anyones_draft(api, seed):
    draft(api, seed, STRICTER)
    made = api.post(f"/api/seeds/{seed.pk}/keywords", {"keywords": ["weary"]}).json()
    assert (made["status"], made["seed"]["compute"]) == ("published", SEED["compute"])


def test_a_rule_cannot_follow_a_seed_that_is_only_a_draft(api):
    made = api.post("/api/seeds", {"seed": SEED, "draft": True}).json()["id"]
    assert (
        "publish it first" in api.post(RULES, {"seed": made, "verdict": "Watch"}).json()["detail"]
    )


def test_a_note_from_east_of_the_date_line_still_counts(seed, ada):
    now = timezone.now()
    Document.objects.update(date=ada.local_date(now) + timedelta(days=1))
    assert new_run(seed.current, ada.assessments.get(), now, 0).documents.count() == 1
