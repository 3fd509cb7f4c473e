import pytest

from holistic.events.models import Event
from holistic.inbox.messages import MAX_TEXT
from tests.support.admin_pages import staff
from tests.support.api import Api

INBOX = "/api/user/ada/inbox"
CRISIS = "I want to kill myself"


@pytest.fixture
def phone(ada):
    return Api(member=ada)


def send(client, text, **more):
    response = client.post(INBOX, {"text": text, **more})
    assert response.status_code == 201, response.content
    return response.json()


def unread(client):
    return [each["text"] for each in client.get(f"{INBOX}?is_unread=true").json()["results"]]


def test_each_side_reads_the_others_messages_and_the_companion_has_none(api, phone, ada):
    asked = send(api, "How is the knee?")
    answered = send(phone, " Better <b>now</b> ")
    send(api, "Good.")
    assert (asked["sender"], answered["sender"]) == ("coach", "member")
    assert unread(phone) == ["Good.", "Better <b>now</b>", "How is the knee?"]

    assert phone.post(f"{INBOX}/read", {"up_to": answered["id"]}).status_code == 204
    assert unread(phone) == ["Good.", "Better <b>now</b>"]
    api.post(f"{INBOX}/read")
    assert unread(phone) == ["Good."]
    assert not ada.messages.exists()


def test_nobody_writes_or_changes_the_other_sides_words(api, phone, bob):
    coachs, hers = (f"/api/inbox/{send(each, 'Hello')['id']}" for each in (api, phone))
    assert phone.post(INBOX, {"text": "Hi", "sender": "coach"}).status_code == 403
    assert phone.post(f"{INBOX}/read", {"reader": "coach"}).status_code == 403
    assert phone.patch(coachs, {"text": "No"}).status_code == 403
    assert phone.delete(coachs).status_code == 403
    assert api.patch(hers, {"text": "No"}).status_code == 403
    stranger = Api(member=bob)
    assert {stranger.get(path).status_code for path in (INBOX, hers)} == {404}

    api.post(f"{INBOX}/read")
    changed = phone.patch(hers, {"text": "Hello again"}).json()
    assert (changed["text"], changed["read_at"]) == ("Hello again", None)
    assert changed["edited_at"]
    assert [api.delete(path).status_code for path in (hers, coachs)] == [204, 204]


@pytest.mark.parametrize("text", ["", " \n", None, "x" * (MAX_TEXT + 1)])
def test_a_message_needs_words(phone, text):
    assert list(phone.post(INBOX, {"text": text}).json()["errors"]) == ["text"]


def test_a_members_crisis_is_met_and_a_coachs_question_is_none(api, phone, ada):
    assert "safety" not in send(api, f"You wrote “{CRISIS}”. {CRISIS}?", sender="coach")
    assert not ada.alerts.exists()

    sent = send(phone, CRISIS)
    assert sent["safety"]["concern"] == "self_harm"
    assert sent["safety"]["resources"]
    assert ada.alerts.get().summary.endswith("in a message to their coach.")
    phone.delete(f"/api/inbox/{sent['id']}")
    assert (ada.referrals.get().quote, ada.alerts.get().is_open) == ("", True)


@pytest.mark.parametrize("signed", [{}, {"sender": "member"}])
def test_words_that_a_server_may_be_passing_on_are_screened(api, ada, signed):
    sent = send(api, CRISIS, **signed)
    assert (sent["safety"]["concern"], ada.referrals.get().quote) == ("self_harm", CRISIS)
    api.delete(f"/api/inbox/{sent['id']}")
    assert (ada.referrals.get().quote, ada.alerts.get().is_open) == ("", True)


def test_words_that_are_edited_in_are_screened(phone):
    path = f"/api/inbox/{send(phone, 'Fine')['id']}"
    assert phone.patch(path, {"text": CRISIS}).json()["safety"]


def test_resources_are_given_past_the_rate_limit(phone, settings):
    settings.HOLISTIC_RATE_LIMIT = "1/hour"
    send(phone, "Hello")
    refused = phone.post(INBOX, {"text": CRISIS})
    assert (refused.status_code, refused.json()["safety"]["concern"]) == (429, "self_harm")


def test_a_coach_finds_it_on_home_and_an_answer_marks_what_they_saw(phone, ada, bob, client):
    bob.coaches.add(staff("Lead"))
    bob.inbox.create(sender="member", text="For the lead")
    seen = send(phone, "Is <b>this</b> right?")["id"]
    client.force_login(staff("Coach"))
    home = client.get("/admin/").text
    assert home.index('id="alerts"') < home.index("Is &lt;b&gt;this")
    assert "For the lead" not in home
    assert ada.staff_views.exists()

    send(phone, "And this?")
    client.post(f"/admin/accounts/member/{ada.pk}/inbox/", {"text": "Yes.", "up_to": seen})
    assert unread(phone) == ["Yes.", "And this?"]
    assert phone.get(INBOX).json()["results"][0]["author"] == "coach"
    events = Event.objects.order_by("pk").values_list("type", flat=True)
    assert list(events) == [*["message.created"] * 3, "message.read"]
