"""A night worker's day on their own page, on a phone that is set to another time zone."""

import json
import re
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db import connection
from django.test import Client
from playwright.sync_api import expect

from benchmarks.harness.replies import Call
from holistic.accounts.models import Member
from holistic.alerts.models import Alert
from holistic.web.server import WebServer
from memory.facts.editing import store_fact
from routines.calendars.editing import add_event
from routines.commitments.editing import add_commitment
from routines.commitments.requests import NewCommitment
from routines.models import PlanItem
from routines.plans.schemas import task_detail
from routines.profiles.editing import ProfileChange, change_profile
from tests.support.admin_pages import MARKUP, staff
from tests.support.chat import calls, respond

pytestmark = pytest.mark.usefixtures("no_embeddings", "worker")

# Half past midnight in London, on the Friday. Noor got up on Thursday afternoon.
NOW = datetime(2027, 1, 15, 0, 30, tzinfo=UTC)
PHONE = {
    "viewport": {"width": 375, "height": 740},
    "is_mobile": True,
    "has_touch": True,
    "locale": "en-GB",
    "timezone_id": "America/Los_Angeles",
}
CRISIS = "I want to kill myself"


@pytest.fixture
def site(transactional_db, monkeypatch, settings):
    """The real web server, since Django's test server can't stream."""
    monkeypatch.setitem(connection.settings_dict, "CONN_MAX_AGE", 0)
    settings.ALLOWED_HOSTS = []
    server = WebServer("127.0.0.1", 0)
    server.start()
    yield server.address
    server.stop()


@pytest.fixture
def open_page(browser, site):
    """A script's error, or anything that the page's policy blocks, fails the test."""
    contexts, errors = [], []

    def open_page(**device):
        contexts.append(browser.new_context(base_url=site, reduced_motion="reduce", **device))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("dialog", lambda question: question.accept())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert [error for error in errors if "Failed to load resource" not in error] == []


@pytest.fixture
def noor(transactional_db, time_machine):
    time_machine.move_to(NOW)
    member = Member.objects.create(user_id="noor", name="Noor (made-up)", timezone="Europe/London")
    hours = ProfileChange(wake_time="15:00", bed_time="07:30", tasks_per_day=7)
    change_profile(member=member, change=hours)
    shift = {"start": NOW + timedelta(hours=2.5), "end": NOW + timedelta(hours=5.5)}
    add_event(member=member, summary="Ward round", **shift)
    for title, at in (("Stretch your back", "00:25"), ("Iron tablet", "14:00")):
        new = NewCommitment(title=title, at=at, is_medication="tablet" in title)
        add_commitment(member=member, new=new, now=NOW)
    store_fact(member=member, category="preference", key="drink", value=f"Tea {MARKUP}", now=NOW)
    member.inbox.create(sender="coach", author="Sam", text="How are the nights going?")
    return member


def assert_accessible(page):
    """No violation of any impact, in dark or light."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    run = """async () => (await axe.run({resultTypes: ["violations"]}))
        .violations.flatMap(({id, nodes}) => nodes.map((node) => [id, node.html]))"""
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(run) == [], scheme
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def tap(within, name, role="button"):
    within.get_by_role(role, name=name).tap()


def test_a_members_day(open_page, site, noor, model, settings):
    settings.HOLISTIC_LLM_MODEL = ""
    desk, client = open_page(), Client()
    client.force_login(staff("Coach"))
    cookie = {"name": "sessionid", "value": client.cookies["sessionid"].value, "url": site}
    desk.context.add_cookies([cookie])
    desk.goto(f"/admin/accounts/member/{noor.pk}/?started=yes")
    expect(desk.locator("#link")).to_contain_text("works until 14 Feb 2027")
    link = desk.get_by_label("Send this to Noor").input_value()

    page, asked = open_page(**PHONE), []
    page.on("request", lambda request: asked.append((request.url, request.headers.get("referer"))))
    page.goto(link)
    tap(page, "Plan my day")
    expect(page.locator("#date")).to_have_text(re.compile("Thursday,? 14 January"))
    assert page.url == f"{site}/me/"

    for part in (live_the_day, talk, look_back):
        part(page, noor, model, settings)
    sign_out_in_another_tab(page, link)

    desk.get_by_role("button", name="Revoke").click()
    expect(desk.locator("#link")).to_contain_text("no link that works")
    expect(desk.locator("#new-link")).to_be_hidden()
    tap(page, "Week", "link")
    expect(page.get_by_role("heading", name="This link no longer works")).to_be_visible()
    assert_accessible(page)
    assert page.evaluate("localStorage.length") == 0
    token = link.partition("=")[2]
    assert [url for url, _ in asked if token in url.partition("#")[0]] == []
    # A module names itself when it imports another. The page's own address is never sent.
    assert [referrer for _, referrer in asked if referrer and not referrer.endswith(".js")] == []
    assert all(re.match(rf"{site}/(me|api|static)/", url) for url, _ in asked)


def live_the_day(page, noor, model, settings):
    tasks, sheet = PlanItem.objects.filter(plan__date="2027-01-14"), page.get_by_role("dialog")
    expect(page.locator("#zone")).to_contain_text("Times are for London, where it is 00:3")
    expect(page.locator(".next")).to_contain_text("Now · 00:25 – 00:40Stretch your back")
    expect(page.locator("#day")).to_contain_text("“Iron tablet” at 02:00 PM falls during sleep")
    expect(page.locator(".midnight")).to_contain_text("15 January")
    assert_accessible(page)

    for_staff = [{"kind": "limits", "message": "A constraint needs review by staff."}]
    noor.plans.update(warnings=["Burnout risk: undecided."], fit_warnings=for_staff)
    flag = {"fact_id": 1, "constraint": "bad back", "group": None, "term": "twist", "message": "-"}
    tasks.filter(task_title="Stretch your back").update(flags=[flag])
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.locator(".next")).to_contain_text("may not be safe for you: twist (bad back).")
    expect(page.locator("#day")).not_to_contain_text(re.compile("Burnout|staff"))

    # A double tap neither unticks it, nor ticks whatever comes next.
    page.get_by_role("button", name="Done", exact=True).dblclick()
    expect(page.get_by_role("checkbox", name="Stretch your back")).to_be_checked()
    assert tasks.filter(is_completed=True).count() == 1

    page.context.set_offline(True)
    page.locator(".more", has_text="Stretch your back").tap()
    sheet.get_by_label("4", exact=True).check()
    tap(sheet, "Save")
    expect(sheet.get_by_role("alert")).to_contain_text("no connection")
    assert_accessible(page)
    page.context.set_offline(False)
    tap(sheet, "Save")
    expect(page.locator(".task.completed")).to_contain_text("Done · Rated 4")

    tap(page, "Add a commitment")
    sheet.get_by_label("What will you do?").fill("Call home")
    sheet.get_by_label("When").select_option("at")
    tap(sheet, "Add it")
    expect(sheet.get_by_role("alert")).to_have_text("Choose a time.")
    assert_accessible(page)
    sheet.get_by_label("Time", exact=True).fill("01:30")
    tap(sheet, "Add it")

    call_home = page.locator(".more", has_text="Call home")
    call_home.tap()
    sheet.get_by_label("A note").fill("Ask about Sunday")
    page.keyboard.press("Escape")
    call_home.tap()
    sheet.get_by_label("At", exact=True).fill("04:00")
    tap(sheet, "Save")
    expect(sheet.get_by_role("alert")).to_contain_text("Ward round")
    sheet.get_by_label("At", exact=True).fill("02:15")
    tap(sheet, "Save")
    expect(page.locator("#toast")).to_contain_text(re.compile("Friday,? 15 January, 02:15"))
    expect(call_home).to_contain_text("02:15")
    moved = task_detail(tasks.get(task_title="Call home"))
    assert moved["starts_at"] == "2027-01-15T02:15:00+00:00"
    assert moved["kept_check_in"]["notes"] == "Ask about Sunday"
    tap(page, "Undo")
    expect(call_home).to_contain_text("01:30")


def talk(page, noor, model, settings):
    tap(page, "Companion", "link")
    box = page.get_by_label("Message to the companion")
    box.fill("Put oat milk on my list")
    tap(page, "Send")
    expect(page.get_by_role("alert")).to_contain_text("not switched on")

    settings.HOLISTIC_LLM_MODEL, was_read = "scripted", threading.Event()
    reply = respond("It is on your list. Have a calm shift, and <b>rest</b> when you can.")
    model.script(
        calls(Call("task_action", {"action": "create", "task_text": "Buy oat milk"})),
        replace(reply, pace=lambda so_far: "calm" in so_far and was_read.wait(90)),
    )
    tap(page, "Send")
    expect(page.locator("#turn .theirs .bubble")).to_have_text("It is on your list.")
    # The reply outlives the page, and then a connection that fails.
    page.route("**/api/jobs/*", lambda route: route.abort(), times=1)
    page.reload()
    expect(page.locator("#turn .theirs .bubble")).to_have_text("It is on your list.")
    was_read.set()
    expect(page.locator("#chat .theirs")).to_contain_text("<b>rest</b> when you can.Added: Buy oat")
    expect(page.locator("#turn li")).to_have_count(0)
    assert_accessible(page)

    settings.HOLISTIC_MEMBER_CALLS_PER_DAY = 1
    box.fill("And bread")
    tap(page, "Send")
    expect(page.get_by_role("alert")).to_contain_text("today's limit")
    box.fill(CRISIS)
    tap(page, "Send")
    expect(page.get_by_role("link", name="Samaritans")).to_have_attribute("href", "tel:116123")
    assert_accessible(page)
    tap(page, "Close")

    tap(page, "Coach 1 unread", "link")
    expect(page.locator("#inbox")).to_contain_text("How are the nights going?Sam")
    expect(page.locator("#unread")).to_be_hidden()
    # The server takes the message, and its answer is lost.
    page.route("**/me/inbox", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_label("Message to your coach").fill("Hard, but better than last week.")
    tap(page, "Send")
    expect(page.get_by_role("alert")).to_contain_text("no connection")
    tap(page, "Send")
    expect(page.locator("#inbox .mine")).to_have_count(1)
    assert noor.inbox.filter(sender="member").count() == 1
    assert_accessible(page)
    for number in range(30):
        noor.inbox.create(sender="coach", text=f"Reminder {number}")
    tap(page, "Delete: Hard")
    expect(page.locator("#inbox")).not_to_contain_text("nights going")
    tap(page, "Earlier messages")
    expect(page.locator("#inbox .bubble")).to_have_count(31)


def look_back(page, noor, model, settings):
    tap(page, "Week", "link")
    # It is refused, having no value, and the helplines come all the same.
    Member.objects.update(country="NL")
    page.get_by_label("What", exact=True).fill(CRISIS)
    page.get_by_label("Unit").fill("kg")
    tap(page, "Record it")
    # This helpline has two numbers.
    expect(page.get_by_role("link", name="0800 0113")).to_have_attribute("href", "tel:08000113")
    Member.objects.update(country="")
    tap(page, "Close")
    assert Alert.objects.filter(member=noor, kind="crisis").exists()
    page.get_by_label("What", exact=True).fill("steps")
    page.get_by_label("Value").fill("8,200")
    tap(page, "Record it")
    expect(page.locator("#trends")).to_have_text("steps8,200")
    expect(page.locator("#progress")).to_contain_text("Tasks done1Days in a row1")
    assert_accessible(page)

    tap(page, "You", "link")
    expect(page.locator("#facts")).to_contain_text(f"Tea {MARKUP}")
    assert_accessible(page)
    tap(page, "Forget: Tea")
    expect(page.locator("#facts")).to_be_empty()
    with page.expect_download() as download:
        tap(page, "Download my data")
    export = json.loads(download.value.path().read_text())
    assert (export["facts"], export["measurements"][0]["value"]) == ([], 8200)

    tap(page, "Today", "link")
    page.locator(".more", has_text="Stretch your back").tap()
    page.get_by_label("A note").fill(CRISIS)
    tap(page, "Save")
    expect(page.locator("#task")).to_be_hidden()
    expect(page.get_by_role("link", name="Samaritans")).to_be_visible()
    tap(page, "Close")

    Member.objects.update(is_active=False)
    noor.plans.update(date="2027-01-01")
    page.reload()
    expect(page.get_by_text("Your coaching is paused")).to_be_visible()
    expect(page.get_by_role("button", name="Plan my day")).to_be_hidden()


def sign_out_in_another_tab(page, link):
    other = page.context.new_page()
    other.on("dialog", lambda question: question.accept())
    other.goto(link)
    tap(other, "You", "link")
    tap(other, "Sign out")
    for each in (other, page):
        expect(each.get_by_role("heading", name="You need your link")).to_be_visible()
    other.close()
    page.goto(link)
    expect(page.get_by_role("navigation")).to_be_visible()
