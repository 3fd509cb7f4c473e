import json
from datetime import datetime, time, timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from benchmarks.harness.replies import Call
from holistic.accounts.models import Member
from memory.facts.editing import store_fact
from memory.messages.editing import add_message
from memory.models import Fact, Message
from routines.models import Plan
from routines.profiles.current_day import current_day
from routines.sleep.editing import add_sleep
from tests.support.admin_pages import MARKUP
from tests.support.api import run_jobs
from tests.support.chat import calls, chat, respond

SLEEP = "start,end\n2020-03-01 23:00,2020-03-02 07:00\n"
CALENDAR = (
    "BEGIN:VCALENDAR\nVERSION:2.0\nBEGIN:VEVENT\nUID:1\nSUMMARY:Dentist\n"
    "DTSTART:20990112T090000Z\nDTEND:20990112T100000Z\nEND:VEVENT\nEND:VCALENDAR\n"
)
PLAN = "## Morning (7:00 - 9:00 AM)\n- 7:00 - 7:20 AM: Stretch\n"


def page(client, member, **query):
    return client.get(reverse("admin:member", args=[member.pk]), query)


def panel(response, template):
    return next(each for each in response.context if each.template_name == template)


def upload(client, member, kind, text, **fields):
    file = SimpleUploadedFile(f"{kind}.txt", text.encode())
    address = reverse(f"admin:routines_upload_{kind}", args=[member.pk])
    return client.post(address, {"file": file, **fields})


def test_the_charts_add_up_sleep_and_check_ins(admin_client, ada):
    yesterday = current_day(ada, timezone.now()) - timedelta(1)
    for hour, minutes in [(7, 450), (15, 30)]:
        end = datetime.combine(yesterday, time(hour), ada.zone)
        add_sleep(member=ada, start=end - timedelta(minutes=minutes), end=end)
    plan = Plan.objects.create(member=ada, date=yesterday)
    block = plan.blocks.create(block_order=1)
    for order, status in enumerate(["completed", "completed", "skipped", ""]):
        block.tasks.create(plan=plan, task_order_in_block=order, check_in_status=status)
    response = page(admin_client, ada)
    sleep, adherence = (
        panel(response, f"routines/panels/{n}.html") for n in ("sleep", "adherence")
    )
    assert (sleep["chart"].values[yesterday], sleep["usual"]) == ([7.5, 0.5], (7, 30))
    assert adherence["chart"].values[yesterday] == [2, 0, 1, 1]
    assert "50%</strong> done: 2 of 4 tasks" in response.text


@pytest.mark.parametrize(
    ("kind", "text", "fields", "outcome"),
    [
        ("sleep", SLEEP, {"date_order": ""}, "Nights: 1. Naps: 0."),
        ("calendar", CALENDAR, {"replace": "on"}, "Events: 1."),
        ("plan", PLAN, {"date": "2099-01-12"}, ">2099-01-12</a>"),
    ],
    ids=["sleep", "calendar", "plan"],
)
def test_an_upload_is_imported_and_its_outcome_shown(
    admin_client, ada, kind, text, fields, outcome
):
    assert upload(admin_client, ada, kind, text, timezone="", **fields).status_code == 200
    run_jobs()
    assert outcome in page(admin_client, ada).text


@pytest.mark.parametrize(("text", "zone", "field"), [("", "", "file"), (SLEEP, "Mars", "timezone")])
def test_a_refused_upload_names_its_field(admin_client, ada, text, zone, field):
    response = upload(admin_client, ada, "sleep", text, timezone=zone)
    assert (response.status_code, list(response.json()["errors"])) == (400, [field])
    assert not ada.jobs.exists()


def test_a_conversation_shows_its_tool_calls(admin_client, api, model, ada):
    fact = {"category": "constraint", "key": "allergy", "value": "sesame"}
    model.script(calls(Call("store_user_info", fact)), respond("Noted."))
    chat(api, "No sesame, please")
    reply, said = panel(page(admin_client, ada), "memory/conversation.html")["lines"]
    assert [call["name"] for call in reply["calls"]] == ["store_user_info"]
    assert (said["message"].text, said.get("calls")) == ("No sesame, please", None)


def test_recall_finds_their_own_message_and_leads_to_it(admin_client, ada, bob):
    now = timezone.now()
    for member, text in [(bob, "My kayak is red"), (ada, "My kayak leaks"), *[(ada, "Hi")] * 25]:
        add_message(member=member, role="user", speaker="", text=text, sent_at=now)
    response = page(admin_client, ada, q="kayak")
    wanted = Message.objects.get(text="My kayak leaks")
    assert panel(response, "memory/recall.html")["found"].hits[0].message == wanted
    assert "is red" not in response.text
    assert f'id="message-{wanted.pk}"' not in response.text
    assert f'id="message-{wanted.pk}"' in page(admin_client, ada, message=wanted.pk).text


def test_staff_add_and_forget_a_fact(admin_client, ada):
    fact = {"category": "constraint", "key": "allergy", "value": "sesame"}
    admin_client.post(reverse("admin:memory_fact_store", args=[ada.pk]), fact)
    admin_client.post(reverse("admin:memory_fact_forget", args=[ada.facts.get(**fact).pk]))
    assert not ada.facts.exists()


def test_a_fact_that_was_replaced_meanwhile_is_not_corrected(admin_client, ada):
    about = {"category": "preference", "key": "drink"}
    old, _ = (store_fact(member=ada, **about, value=v, now=timezone.now()) for v in ("tea", "mate"))
    address = reverse("admin:memory_fact_correct", args=[old.pk])
    assert admin_client.post(address, about | {"value": "cocoa"}).status_code == 409
    assert ada.facts.current().get().value == "mate"


def test_trying_the_character_writes_to_no_real_member(admin_client, model, ada):
    fact = {"category": "identity", "key": "name", "value": "Tester"}
    words = {"shape": "text", "x": 0, "y": 9, "text": MARKUP}
    drawing = {"type": "draw", "draw_shapes": [words]}
    model.script(
        calls(Call("store_user_info", fact)), respond(game_move=0, whiteboard_action=drawing)
    )
    admin_client.post(reverse("admin:memory_practice_say"), {"message": "I'm Tester"})
    run_jobs()
    response = admin_client.get(reverse("admin:memory_practice"))
    assert response.context["cells"] == ["O", *[None] * 8]
    assert response.text.count("&lt;img src=x onerror=alert(1)&gt;</text>") == 2
    assert Fact.objects.get().member.user_id.startswith("practice/")
    for address in ("/admin/", reverse("admin:accounts_member_changelist")):
        assert "Practice member" not in admin_client.get(address).text
    admin_client.post(reverse("admin:memory_practice_erase"))
    assert (list(Member.objects.all()), Message.objects.count()) == ([ada], 0)


@pytest.mark.parametrize("from_list", [False, True])
def test_a_member_is_exported_and_then_erased_without_trace(admin_client, ada, bob, from_list):
    for member in (ada, bob):
        add_message(member=member, role="user", text=f"I am {member}", sent_at=timezone.now())
    export = admin_client.get(reverse("admin:member_export", args=[ada.pk])).getvalue()
    assert [each["text"] for each in json.loads(export)["messages"]] == ["I am Ada"]
    erase = reverse("admin:accounts_member_delete", args=[ada.pk])
    own = admin_client.get(erase).context["deleted_objects"].own
    assert own == [("entries in the log of staff views", 1), ("messages", 1)]
    chosen = {"action": "delete_selected", "_selected_action": ada.pk}
    address = reverse("admin:accounts_member_changelist") if from_list else erase
    response = admin_client.post(address, {"post": "yes", **chosen}, follow=True)
    assert "Ada" not in response.text
    assert (Member.objects.get(), Message.objects.get().text) == (bob, "I am Bob")
    assert not LogEntry.objects.exists()
