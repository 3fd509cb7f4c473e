import pytest
from django.contrib.auth.models import Group
from django.core import mail
from django.utils import timezone

from holistic.accounts.actors import Actor
from holistic.accounts.models import User
from holistic.accounts.practice_members import ensure_practice_member
from holistic.alerts.jobs import queue_email
from holistic.alerts.models import Alert, Gravity, Kind
from holistic.alerts.raising import clear_alerts, raise_alert, resolve_alert
from holistic.errors import Conflict
from holistic.jobs.models import Job
from tests.support.api import Api, run_jobs

COACH = Actor("staff", "robin")


def alert_for(member, kind=Kind.VERDICT, gravity=Gravity.MEDIUM, summary="Look.", **more):
    raise_alert(member=member, kind=kind, key="one", summary=summary, gravity=gravity, **more)
    return member.alerts.filter(kind=kind).first()


def staff(name, role, **fields):
    user = User.objects.create(username=name, email=f"{name}@example.org", is_staff=True, **fields)
    user.groups.add(Group.objects.get(name=role))
    return user


@pytest.mark.parametrize(
    ("again", "reopens"),
    [
        ({"evidence": [1]}, False),
        ({"evidence": [1], "gravity": Gravity.LOW}, False),
        ({"evidence": [1], "gravity": Gravity.HIGH}, True),
        ({"evidence": [1, 3]}, True),
    ],
)
def test_a_resolved_alert_reopens_only_when_it_gets_worse(ada, again, reopens):
    first = resolve_alert(actor=COACH, alert=alert_for(ada, evidence=[1, 2]))
    alert = alert_for(ada, **again)
    assert (alert.pk, alert.is_open) == (first.pk, reopens)


@pytest.mark.parametrize("was_resolved", [False, True])
def test_an_alert_reopens_when_its_cause_comes_back(ada, was_resolved):
    alert = alert_for(ada)
    if was_resolved:
        resolve_alert(actor=COACH, alert=alert)
    clear_alerts(ada.alerts.all())
    assert not ada.alerts.get().is_open
    assert alert_for(ada).is_open


def test_a_milder_message_does_not_hide_an_open_crisis(ada):
    alert_for(ada, Kind.CRISIS, Gravity.URGENT, "Clear.", source_id=1)
    alert = alert_for(ada, Kind.CRISIS, Gravity.HIGH, "Possible.", source_id=2)
    assert (alert.summary, alert.gravity, alert.source_id) == ("Clear.", Gravity.URGENT, "1")


def test_a_stale_page_does_not_resolve_what_got_worse(ada):
    seen = alert_for(ada, evidence=[1])
    alert_for(ada, evidence=[2])
    with pytest.raises(Conflict):
        resolve_alert(actor=COACH, alert=seen, seen_revision=1)
    assert ada.alerts.get().is_open


def test_a_practice_chat_raises_none(db):
    assert alert_for(ensure_practice_member(1)) is None


def test_the_api_filters_and_resolves(api, ada, bob):
    mine, clash, _ = alert_for(ada), alert_for(ada, Kind.CLASH), alert_for(bob)
    resolved = api.post(f"/api/alerts/{clash.pk}/resolve").json()
    assert (resolved["user_id"], resolved["kind"]) == ("ada", "clash")
    assert api.post(f"/api/alerts/{clash.pk}/resolve").json() == resolved

    def ids(query):
        return [each["id"] for each in api.get(f"/api/alerts?{query}").json()["results"]]

    assert ids("user_id=ada&is_open=true") == [mine.pk]
    assert ids("is_open=false") == ids("kind=clash") == [clash.pk]


def test_a_members_key_reaches_no_alert(ada):
    own, alert = Api(member=ada), alert_for(ada)
    assert own.get("/api/alerts").status_code == 403
    assert own.post(f"/api/alerts/{alert.pk}/resolve").status_code == 403


def test_home_leads_with_the_gravest_and_a_coach_resolves_it(client, ada, bob):
    alert_for(ada, summary="The milder one.")
    crisis = alert_for(bob, Kind.CRISIS, Gravity.URGENT, "The graver one.")
    client.force_login(staff("robin", "Coach"))
    page = client.get("/admin/").text
    assert page.index("The graver one.") < page.index("The milder one.") < page.index('id="members')
    client.post(f"/admin/alerts/alert/{crisis.pk}/resolve/", {"revision": 1})
    assert Alert.objects.get(pk=crisis.pk).resolved_by == "robin"


@pytest.fixture
def email(db, settings):
    settings.EMAIL_HOST, settings.HOLISTIC_PUBLIC_URL = "127.0.0.1", "https://coach.example.org"
    staff("robin", "Coach")
    staff("quiet", "Coach", gets_alert_emails=False)
    staff("gone", "Coach", is_active=False)
    staff("viewer", "Viewer")


def test_a_crisis_is_emailed_at_once_and_names_nobody(email, ada):
    alert_for(ada, Kind.CRISIS, Gravity.URGENT, "The summary.")
    run_jobs()
    [sent] = mail.outbox
    assert (sent.to, sent.subject) == (["robin@example.org"], "Urgent: a member may be in crisis")
    assert sent.body.strip() == (
        "These alerts are new in Holistic, or have got worse:\n\nCrisis: 1\n\n"
        "See who they are about at https://coach.example.org/admin/"
    )


def test_other_alerts_are_gathered_and_sent_once(email, ada, bob):
    for _ in range(2):
        alert_for(ada), alert_for(bob)
        queue_email(timezone.now())
        run_jobs()
    assert ["Verdict: 2" in sent.body for sent in mail.outbox] == [True]


def test_an_email_that_failed_is_sent_later(email, ada, monkeypatch):
    def refuse(*args):
        raise ConnectionRefusedError

    with monkeypatch.context() as patch:
        patch.setattr("django.core.mail.backends.locmem.EmailBackend.send_messages", refuse)
        alert_for(ada, Kind.CRISIS, Gravity.URGENT)
        run_jobs()
    assert Job.objects.get().error["code"] == "email_failed"
    queue_email(timezone.now())
    run_jobs()
    assert len(mail.outbox) == 1


@pytest.mark.parametrize(
    ("change", "counted", "told_to_ask"),
    [
        ({}, {"own"}, set()),
        ({"is_active": False}, {"other"}, set()),
        ({"is_staff": False}, {"other"}, set()),
        ({"email": ""}, set(), {"other"}),
    ],
)
def test_an_email_goes_to_those_who_reach_the_member(settings, ada, change, counted, told_to_ask):
    settings.EMAIL_HOST = "mail.example.org"
    ada.coaches.add(staff("own", "Coach"))
    staff("other", "Coach")
    User.objects.filter(username="own").update(**change)
    raise_alert(member=ada, kind=Kind.CRISIS, key="k", summary="s", gravity=Gravity.URGENT)
    run_jobs()
    bodies = {sent.to[0].partition("@")[0]: sent.body for sent in mail.outbox}
    assert {name for name, body in bodies.items() if "Crisis: 1" in body} == counted
    assert {name for name, body in bodies.items() if "tell a Lead" in body} == told_to_ask
    assert set(bodies) == counted | told_to_ask
