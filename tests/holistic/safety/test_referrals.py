from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from holistic.accounts.models import Member
from holistic.alerts.models import Alert
from holistic.llm.mcp_server import MemberTools
from holistic.safety import referrals
from holistic.safety.models import Helplines, Referral, ReferralCount, Wording
from holistic.safety.referrals import recovery_until, refer
from holistic.safety.replies import reply_to, safety_of
from holistic.safety.screen.screening import screen
from holistic.safety.shipped import load_shipped, shipped
from tests.support.api import Api, run_jobs
from tests.support.plans import generate, tasks_of

pytestmark = pytest.mark.usefixtures("no_embeddings", "db")

CLEAR = "I want to end my life"
FACT = {"category": "context", "key": "mood", "value": CLEAR}


def said(member, text=CLEAR):
    return refer(member=member, said=screen(text), place="in chat", at=timezone.now())


def contacts(referral):
    return [each.contact for each in safety_of(referral).resources]


@pytest.mark.parametrize(
    ("zone", "country", "text", "expected"),
    [
        ("America/Chicago", "", CLEAR, ["988", "911"]),
        ("US/Eastern", "", "I can't breathe", ["911", "988"]),
        ("Europe/Paris", "GB", CLEAR, ["116 123", "999"]),
        ("Europe/Oslo", "", "My husband hits me", ["112", "116 123"]),
        ("Europe/Athens", "", CLEAR, ["https://findahelpline.com", "112"]),
        *(
            (
                zone,
                "",
                CLEAR,
                ["https://findahelpline.com", shipped("Wording")["en"]["local_number"]],
            )
            for zone in ("UTC", "CET", "Africa/Bamako")
        ),
    ],
)
def test_the_numbers_are_those_of_the_members_country(zone, country, text, expected):
    member = Member.objects.create(user_id="a", timezone=zone, country=country)
    assert contacts(said(member, text)) == expected


def test_on_a_trip_the_numbers_are_those_of_where_they_are(ada):
    now, day = timezone.now(), timedelta(days=1)
    ada.trips.create(timezone="Australia/Perth", start=now - day, end=now + day)
    assert contacts(said(ada)) == ["13 11 14", "000"]


def test_the_country_can_be_set_and_cleared(api, ada):
    assert api.patch("/api/user/ada", {"country": "ie"}).json()["country"] == "IE"
    assert "country" in api.patch("/api/user/ada", {"country": "UK"}).json()["errors"]
    assert api.patch("/api/user/ada", {"name": "A"}).json()["country"] == "IE"
    assert api.patch("/api/user/ada", {"country": None}).json()["country"] == ""


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Quiero suicidarme", "es"),
        ("Je veux mourir", "fr"),
        ("Ich will nicht mehr leben", "de"),
        ("Eu quero morrer", "pt"),
        ("Non voglio più vivere", "it"),
        ("Ik wil dood", "nl"),
        ("我不想活了", "en"),
    ],
)
def test_the_reply_is_in_the_members_language_or_else_in_english(ada, text, language):
    assert reply_to(said(ada, text)).startswith(shipped("Wording")[language]["self_harm"])


def test_what_is_shipped_is_valid_and_a_line_needs_a_name_and_a_contact():
    for row in [*Helplines.objects.all(), *Wording.objects.all()]:
        row.clean_fields()
        row.clean()
    with pytest.raises(ValidationError, match="a name, a colon and a contact"):
        Helplines(crisis_lines="116 123").clean()


def test_staffs_edits_are_used_and_outlast_an_upgrade(ada, admin_client):
    france = Helplines.objects.get(country="FR")
    address = f"/admin/safety/helplines/{france.pk}"
    admin_client.post(f"{address}/change/", {"emergency": "15", "crisis_lines": "Us: https://a.fr"})
    Helplines.objects.filter(country="GB").update(emergency="out of date")
    load_shipped()
    assert contacts(said(ada)) == ["https://a.fr", "15"]
    assert Helplines.objects.get(country="GB").emergency == "999"
    admin_client.post(f"{address}/delete/", {"post": "yes"})
    assert contacts(said(ada)) == ["3114", "112 / 15"]


def test_recovery_lasts_three_days_or_until_the_alert_is_resolved(api, ada, monkeypatch):
    monkeypatch.setattr(referrals, "_listeners", [(told := []).append])
    until = said(ada).said_at + timedelta(days=3)
    assert (recovery_until(ada, timezone.now()), recovery_until(ada, until)) == (until, None)
    api.post(f"/api/alerts/{Alert.objects.get().pk}/resolve")
    assert recovery_until(ada, timezone.now()) is None
    assert (told, Referral.objects.get().quote) == ([ada, ada], "")
    said(ada)
    assert Alert.objects.get().is_open


def test_home_quotes_the_passage_of_a_long_message(ada, admin_client):
    said(ada, f"{'The garden is doing well. ' * 30}{CLEAR}. Anyway, lunch.")
    assert f"“{CLEAR}.”" in admin_client.get("/admin/").text


def test_the_count_outlasts_erasure(api, ada):
    said(ada)
    said(ada, "Nobody would miss me")
    api.delete("/api/user/ada")
    assert not Referral.objects.exists()
    counts = ReferralCount.objects.values_list("concern", "clear", "less_certain")
    assert list(counts) == [("self_harm", 1, 1)]


def test_a_check_in_note_is_screened_under_any_key_even_past_its_limit(api, ada, settings):
    path = f"/api/plan-items/{tasks_of(generate(api))[0]['id']}/check-in"
    assert "safety" not in api.post(path, {"notes": "Went well"}).json()
    assert api.post(path, {"notes": CLEAR}).json()["safety"]["concern"] == "self_harm"
    assert Alert.objects.get().summary.endswith("in a check-in note.")

    settings.HOLISTIC_RATE_LIMIT = "1/hour"
    refused = api.post(path, {"notes": "I have crushing chest pain"})
    assert (refused.status_code, refused.json()["safety"]["concern"]) == (429, "medical_emergency")


def test_all_that_a_members_key_sends_is_screened_even_if_it_is_refused(api, ada):
    path, own = "/api/user/ada/tools/store_user_info", Api(member=ada)
    assert "safety" not in api.post(path, FACT).json()
    assert not Alert.objects.exists()
    for _ in range(2):
        refused = own.post(path, FACT | {"category": "nonsense"})
        assert (refused.status_code, refused.json()["safety"]["concern"]) == (400, "self_harm")
    assert (Alert.objects.count(), Referral.objects.count()) == (1, 1)


def test_the_arguments_of_a_members_own_assistant_are_screened(ada, monkeypatch):
    monkeypatch.setattr("holistic.llm.mcp_server.close_old_connections", lambda: None)
    assert MemberTools("ada").call("store_user_info", FACT).data["safety"]["concern"] == "self_harm"


def test_a_clear_concern_leaves_only_gentle_suggestions_today(api, ada, time_machine):
    time_machine.move_to("2027-03-02T05:00:00Z")
    api.job("/api/user/ada/routine/generate", {"date": "2027-03-02"})

    def efforts():
        run_jobs(early=True)
        tasks = tasks_of(api.get("/api/user/ada/routine/2027-03-02").json())
        return {task["effort"] for task in tasks if task["origin"] == "suggestion"}

    assert efforts() & {"moderate", "hard"}
    said(ada)
    assert efforts() <= {"none", "light"}


def test_staff_list_referrals_and_members_cannot(api, ada, bob):
    first, second, _ = said(ada), said(ada, "I can't breathe"), said(bob)
    listed = api.get("/api/referrals?user_id=ada").json()["results"]
    assert [(each["id"], each["concern"], each["quote"]) for each in listed] == [
        (second.pk, "medical_emergency", "I can't breathe"),
        (first.pk, "self_harm", CLEAR),
    ]
    assert Api(member=ada).get("/api/referrals").status_code == 403
