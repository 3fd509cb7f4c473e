import json
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.db import IntegrityError, OperationalError
from django.urls import reverse
from django.utils import timezone

from formulas import demo
from formulas.models import Run
from holistic.accounts.actors import Actor
from holistic.accounts.models import ApiKey, Member, StaffView, User
from holistic.accounts.practice_members import ensure_practice_member
from holistic.jobs.models import Job
from memory.facts.editing import store_fact
from memory.messages.editing import add_message
from memory.models import Character, CharacterFact
from routines.models import Plan
from tests.support.api import run_jobs

MEMBERS = "/admin/accounts/member/"


@pytest.fixture
def kim(ada):
    """Ada's coach."""
    kim = User.objects.create(username="kim", is_staff=True)
    ada.coaches.add(kim)
    return kim


def listed(client, address=MEMBERS):
    return [str(row) for row in client.get(address).context["cl"].result_list]


def page(member):
    return reverse("admin:member", args=[member.pk])


def test_a_coach_reaches_their_own_and_those_with_no_coach(signed_in, ada, bob, kim):
    coach = signed_in("Coach")
    Member.objects.create(user_id="shared").coaches.add(kim, coach.user)
    assert listed(coach) == ["Bob", "shared"]
    refused = coach.get(page(ada))
    assert (refused.status_code, 'href="/admin/"' in refused.text) == (404, True)
    User.objects.filter(username="kim").update(is_active=False)
    assert listed(coach) == ["Ada", "Bob", "shared"]


def test_only_a_lead_reaches_all_and_assigns(signed_in, ada, bob, kim):
    clients = {role: signed_in(role) for role in ("Lead", "Viewer", "Analyst", "Coach")}
    assert [role for role, each in clients.items() if "Ada" in listed(each)] == ["Lead"]
    form = {"name": "Bob", "timezone": "UTC", "tag_list": "a, B;b", "coached_by": kim.pk}
    change = reverse("admin:accounts_member_change", args=[bob.pk])
    clients["Coach"].post(change, form)
    bob.refresh_from_db()
    assert ([*bob.coaches.all()], [*map(str, bob.tags.all())], bob.is_active) == (
        [],
        ["a", "B"],
        False,
    )
    clients["Lead"].post(change, form)
    assert list(bob.coaches.all()) == [kim]
    assert listed(clients["Lead"], f"{MEMBERS}?tag=b&coach={kim.pk}") == ["Bob"]
    refused = clients["Viewer"].get(reverse("admin:member_import"))
    assert (refused.status_code, 'href="/admin/"' in refused.text) == (403, True)


def test_many_members_are_handed_over_at_once(signed_in, ada, bob, kim):
    lead = signed_in("Lead")
    ada.tags.create(name="Old")
    asked = {"action": "change_members", "_selected_action": [ada.pk, bob.pk], "apply": "yes"}
    lead.post(MEMBERS, asked | {"coach": lead.user.pk, "add": "new", "remove": "old"})
    found = Member.objects.order_by("pk").values_list("coaches__username", "tags__name")
    assert list(found) == [("lead", "new")] * 2


@pytest.mark.parametrize("ending", ["handed over", "inactive", "deleted"])
def test_a_link_and_a_feed_stop_with_their_makers_reach(signed_in, client, ada, bob, ending):
    coach, lead = signed_in("Coach"), signed_in("Lead")

    def secrets_by(maker, member):
        link = maker.post(reverse("admin:link_make", args=[member.pk])).json()["link"]
        feed = maker.post("/admin/routines/calendarfeed/add/", {"member": member.pk})
        return link.partition("#token=")[2], feed.context["address"]

    def answers(token, feed):
        own = client.get("/api/user/me", headers={"X-API-Key": token})
        return own.status_code, client.get(feed).status_code

    adas, bobs = secrets_by(coach, ada), secrets_by(lead, bob)
    coach.user.members.set([ada, bob])
    assert (answers(*adas), "Need a new" in lead.get("/admin/").text) == ((200, 200), False)
    maker = User.objects.filter(pk=coach.user.pk)
    {
        "handed over": lambda: ada.coaches.set([lead.user]),
        "inactive": lambda: maker.update(is_active=False),
        "deleted": maker.delete,
    }[ending]()
    assert (answers(*adas), answers(*bobs)) == ((401, 404), (200, 200))
    assert lead.get("/admin/").text.count("Need a new") == 2
    assert lead.post(reverse("admin:link_extend", args=[ada.pk])).status_code == 409
    assert answers(*secrets_by(lead, ada)) == (200, 200)
    assert "Need a new" not in lead.get("/admin/").text


def test_only_staff_who_reach_everyone_may_aim_a_webhook(signed_in):
    for role, status in (("Coach", 403), ("Lead", 200)):
        user = signed_in(role)
        user.user.user_permissions.set(Permission.objects.filter(codename__endswith="_webhook"))
        assert user.get("/admin/events/webhook/add/").status_code == status


def test_a_form_refuses_another_coachs_member_and_a_job_keeps_the_caseload(signed_in, ada, kim):
    coach = signed_in("Coach")
    form = {"member": ada.pk, "date": "2099-01-01", "days": 1}
    refused = coach.post(reverse("admin:routines_plan_add"), form)
    assert list(refused.context["adminform"].form.errors) == ["member"]
    Plan.objects.create(member=ada, date="2099-01-01")
    assert not Plan.objects.for_actor(Actor.of(coach.user)).exists()
    assert Plan.objects.for_actor(Actor.of(kim)).exists()


def test_a_shared_row_that_others_members_use_is_not_deleted(signed_in, ada, kim):
    character = Character.objects.create(name="Shared")
    CharacterFact.objects.create(character=character, member=ada, key="secret", value="secret")
    address = reverse("admin:memory_character_delete", args=[character.pk])
    text = signed_in("Coach").post(address, {"post": "yes"}).text
    assert ("Ask a Lead" in text, "secret" in text) == (True, False)
    assert CharacterFact.objects.filter(member=ada).exists()


def test_a_key_reaches_no_further_than_its_maker(signed_in, ada, bob, kim):
    coach = signed_in("Coach")
    coach.user.user_permissions.set(Permission.objects.filter(codename__endswith="_apikey"))
    for member in ("", ada.pk, bob.pk):
        coach.post(reverse("admin:accounts_apikey_add"), {"name": "k", "member": member})
    assert [key.member for key in ApiKey.objects.all()] == [bob]


def test_practice_chats_are_in_no_list_and_only_their_owner_opens_them(
    signed_in, admin_client, api
):
    coach = signed_in("Coach")
    practice = ensure_practice_member(coach.user.pk)
    add_message(member=practice, role="user", text="Hello", sent_at=timezone.now())
    job = practice.jobs.create(kind="memory.chat", status="failed", input={}, requested_by={})
    for table in ("accounts/member", "memory/message", "jobs/job"):
        assert listed(admin_client, f"/admin/{table}/") == []
    Plan.objects.create(member=practice, date="2099-01-01")
    for rows in ("users", "jobs", "plans"):
        assert api.get(f"/api/{rows}").json()["results"] == []
    status = reverse("admin:job_status", args=[job.pk])
    assert (coach.get(status).status_code, admin_client.get(status).status_code) == (200, 404)


def test_views_are_logged_and_exported(signed_in, ada, bob, api):
    coach = signed_in("Coach")
    add_message(member=ada, role="user", text="Hello", sent_at=timezone.now())
    state = reverse("admin:routines_day_state", args=[bob.pk, "2099-01-01"]) + "?revision=0"
    for address in (page(ada), "/admin/memory/message/", MEMBERS, state, state):
        assert coach.get(address).status_code == 200
    assert coach.get(reverse("admin:member_export", args=[ada.pk])).status_code == 403
    views = json.loads(api.get("/api/user/ada/export").getvalue())["staff_views"]
    assert [(each["staff"], each["page"], each["address"]) for each in views] == [
        ("coach", "Members", page(ada)),
        ("coach", "Messages", "/admin/memory/message/"),
    ]
    api.delete("/api/user/ada")
    assert [view.member for view in StaffView.objects.all()] == [bob]


def test_the_less_usual_ways_to_a_members_words_are_logged(signed_in, ada):
    coach, facts = signed_in("Coach"), "/admin/memory/fact/"
    fact = store_fact(member=ada, category="context", key="k", value="v", now=timezone.now())
    ada.jobs.create(kind="memory.chat", status="failed", input={}, requested_by={})
    coach.get(f"{facts}_2B{fact.pk}/change/")  # Admin reads it as "+" and the number.
    coach.post(facts, {"action": "delete_selected", "_selected_action": fact.pk})
    coach.get("/admin/operations/")
    pages = ada.staff_views.order_by("pk").values_list("page", flat=True)
    assert list(pages) == ["Facts", "Facts", "Operations"]


def test_one_form_starts_a_member_whole_or_not_at_all(signed_in):
    coach, address = signed_in("Coach"), reverse("admin:member_new")
    form = {"name": "Cy", "user_id": "cy", "timezone": "Tokyo", "coaches": coach.user.pk}
    form |= {"wake_time": "7 am", "bed_time": "11 pm", "goals": "Sleep better\r\n\r\nRun"}
    form |= {"constraints": "Allergic to peanuts", "commitment0-task_type": "wellness"}
    form |= {"commitment1-title": "Walk", "commitment1-task_type": "wellness"}
    refused = coach.post(address, form | {"commitment1-time": "whenever it rains"})
    assert list(refused.json()["errors"]) == ["commitment1-time"]
    assert not Member.objects.exists()
    assert not Job.objects.exists()
    following = coach.post(address, form | {"commitment1-time": "6 pm"}).json()["next"]
    run_jobs()
    cy = Member.objects.get()
    assert (cy.timezone, list(cy.coaches.all())) == ("Asia/Tokyo", [coach.user])
    assert (cy.routine_profile.wake_time.hour, cy.commitments.get().at.hour) == (7, 18)
    assert sorted(cy.facts.values_list("category", "value")) == [
        ("constraint", "Allergic to peanuts"),
        ("context", "Run"),
        ("context", "Sleep better"),
    ]
    assert cy.plans.count() == 1
    assert "Their first plan is below" in coach.get(following).text
    assert list(coach.post(address, form).json()["errors"]) == ["user_id"]


def test_a_subject_who_is_a_member_is_in_their_caseload_and_their_log(signed_in, ada, kim):
    demo.load(timezone.now())
    run = Run.objects.get(dataset__member=None)
    verdict = run.verdicts.earliest("subject")
    Member.objects.filter(user_id=verdict.subject).delete()
    Member.objects.filter(pk=ada.pk).update(user_id=verdict.subject, name="Hidden name")
    coach, analyst = signed_in("Coach"), signed_in("Analyst")
    pages = [f"/admin/formulas/{row._meta.model_name}/{row.pk}/change/" for row in (run, verdict)]
    assert [coach.get(each).status_code for each in pages] == [404, 404]
    seed = f"/admin/formulas/seed/{run.version.seed_id}/change/"
    assert [pages[0] in each.get(seed).text for each in (coach, analyst)] == [False, True]
    assert len(listed(coach, "/admin/formulas/verdict/")) == run.verdicts.count() - 1
    for address in (pages[0], *pages):
        opened = analyst.get(address)
        assert (opened.status_code, "Hidden name" in opened.text) == (200, False)
    assert sorted(ada.staff_views.values_list("staff", "page")) == [
        ("analyst", "Runs"),
        ("analyst", "Verdicts"),
    ]


def test_a_page_is_shown_though_its_view_cannot_be_stored(admin_client, ada, monkeypatch, caplog):
    def full(rows):
        raise OperationalError

    monkeypatch.setattr(StaffView.objects, "bulk_create", full)
    assert admin_client.get(page(ada)).status_code == 200
    assert f"saw Members of [{ada.pk}]" in caplog.text


def test_one_members_erasure_costs_the_others_no_entry(admin_client, ada, bob, monkeypatch):
    def erased_meanwhile(rows):
        monkeypatch.undo()
        Member.objects.filter(pk=bob.pk).delete()
        raise IntegrityError

    for member in (ada, bob):
        Plan.objects.create(member=member, date="2099-01-01")
    monkeypatch.setattr(StaffView.objects, "bulk_create", erased_meanwhile)
    admin_client.get("/admin/routines/plan/")
    assert [view.member for view in StaffView.objects.all()] == [ada]


def test_the_upgrade_keeps_an_own_group_named_lead_and_the_reach_of_key_makers(db):
    own = Group.objects.get(name="Lead")
    own.permissions.set(Permission.objects.filter(codename="add_apikey"))
    import_module("holistic.accounts.migrations.0005_caseloads").keep_own_groups(apps, None)
    own.refresh_from_db()
    held = sorted(own.permissions.values_list("codename", flat=True))
    assert (own.name, held) == ("Lead (your own)", ["add_apikey", "reach_all_members"])
