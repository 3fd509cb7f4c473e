import threading
from datetime import time, timedelta

import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from holistic.accounts.models import User
from routines.models import Activity, PlanItem, TimeBlock
from tests.support.browser import serious_faults
from tests.support.day_editor import DAY, MARKUP, card, drag, plan_for, press, said, stored
from tests.support.plans import coach

SOME_POLLS_MS = 15_000


@pytest.fixture
def url(visit, ada):
    plan_for(ada, DAY)
    return reverse("admin:routines_day", args=[ada.pk, DAY])


def test_move_by_mouse_and_by_keyboard_reload_and_undo(visit, url):
    page = visit(url)
    drag(page, card(page, "Breakfast"), 72)
    said(page, "Moved “Breakfast”")
    assert stored("Breakfast") == ("09:10", 30, "Focus")
    expect(page.get_by_role("dialog")).to_have_count(0)

    card(page, "Workout").focus()
    press(page, "PageDown", "ArrowUp", "Shift+ArrowDown")
    said(page, "Moved “Workout”")
    expect(card(page, "Workout")).to_be_focused()

    page.reload()
    expect(card(page, "Workout")).to_contain_text("7:55 AM · 35 min")
    page.get_by_role("button", name="Undo").click()
    expect(card(page, "Workout")).to_contain_text("7:00 AM · 30 min")
    press(page, "Control+z")
    expect(card(page, "Breakfast")).to_contain_text("8:00 AM")
    assert stored("Breakfast") == ("08:00", 30, "Morning")


def test_refusals_snap_back_and_edges_and_lengths_move(visit, url):
    page = visit(url)
    drag(page, card(page, "Writing"), 60)
    expect(page.get_by_role("alert")).to_contain_text(f"overlap the calendar event “{MARKUP}”")
    expect(card(page, "Writing")).to_contain_text("10:00 AM · 30 min")

    drag(page, page.locator(".task", has_text="Writing").locator("[data-grip=start]"), -15)
    expect(card(page, "Writing")).to_contain_text("9:45 AM · 45 min")
    edge = page.get_by_role("button", name="Start of Focus")
    drag(page, edge, 20)
    said(page, "Resized Focus")
    edge.focus()
    press(page, "ArrowDown", "Enter")
    said(page, "09:25 AM")
    assert TimeBlock.objects.get(name="Morning").time_range == "07:00 AM - 09:25 AM"

    card(page, "Workout").focus()
    press(page, "PageDown", "Escape")
    expect(card(page, "Workout")).to_contain_text("7:00 AM · 30 min")
    press(page, "PageDown", "PageDown", "ArrowUp", "ArrowUp", "Enter")
    said(page, "Moved “Workout”")
    assert stored("Workout") == ("08:50", 30, "Morning")


def test_one_move_takes_an_edge_two_hours_past_the_chart_at_most(visit, url):
    page = visit(url)
    keys = """(edge, keys) => keys.forEach(
        (key) => edge.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })))"""
    page.get_by_role("button", name="Start of Morning").evaluate(keys, ["PageUp"] * 2 + ["Enter"])
    said(page, "05:00 AM")
    page.get_by_role("button", name="End of Afternoon").evaluate(
        keys, ["PageDown"] * 20 + ["Enter"]
    )
    said(page, "05:00 PM")


def test_two_browsers_edit_one_plan(visit, url):
    mine, theirs = visit(url), visit(url, user=User.objects.create_superuser("bea"))
    for page in (mine, theirs):
        card(page, "Workout").click()
    mine.get_by_label("Title").fill("Swim")
    mine.get_by_label("Description").fill("Twenty lengths.")
    theirs.get_by_label("Title").fill("Run")
    theirs.get_by_label("Priority").select_option("high")
    theirs.get_by_role("button", name="Save").click()
    said(theirs, "Renamed")

    expect(mine.locator("#news")).to_contain_text(
        "bea: Renamed “Workout” to “Run”", timeout=SOME_POLLS_MS
    )
    expect(mine.get_by_role("dialog")).to_contain_text("bea changed this to “Run”")
    expect(mine.get_by_label("Title")).to_have_value("Swim")
    expect(mine.get_by_label("Priority")).to_have_value("high")
    mine.get_by_role("button", name="Use theirs").click()
    mine.get_by_role("button", name="Save").click()
    expect(card(theirs, "Run")).to_contain_text("Twenty lengths.", timeout=SOME_POLLS_MS)
    assert PlanItem.objects.get(task_title="Run").priority_level == "high"


def test_a_page_that_has_not_heard_of_a_change_cannot_overwrite_it(visit, url, api):
    page = visit(url)
    page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")  # No polling.
    lunch = f"/api/plan-items/{PlanItem.objects.get(task_title='Lunch').pk}"
    api.patch(lunch, {"description": "Soup."})
    drag(page, card(page, "Workout"), 10)
    said(page, "Moved “Workout”")

    card(page, "Lunch").click()
    page.get_by_label("Description").fill("Salad.")
    api.patch(lunch, {"description": "Stew."})
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("changed this to “Stew.”")
    assert api.get(lunch).json()["description"] == "Stew."

    api.delete(lunch)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("Someone removed this task")
    page.get_by_role("button", name="Save").click()
    expect(card(page, "Lunch")).to_contain_text("Salad.")


def test_add_check_in_delete_and_restore_by_keyboard(visit, url):
    Activity.objects.create(slug="kite", title="Fly a kite", task_type="social", minutes=25)
    page = visit(url)
    card(page, "Writing").focus()
    press(page, "n")
    page.keyboard.type("kite")
    press(page, "Enter")
    expect(page.get_by_label("Title")).to_have_value("Fly a kite")
    page.get_by_label("Start", exact=True).fill("11:15")
    press(page, "Enter")
    expect(page.get_by_label("Start", exact=True)).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_role("dialog")).to_contain_text("would overlap the calendar event")
    assert serious_faults(page) == []
    page.get_by_label("Start", exact=True).fill("")
    press(page, "Enter")
    said(page, "Added “Fly a kite”")
    assert stored("Fly a kite") == ("09:00", 25, "Focus")

    press(page, "ArrowRight", "c")
    said(page, "Marked “Lunch” completed")
    page.once("dialog", lambda question: question.accept())
    press(page, "Delete")
    expect(card(page, "Lunch")).to_have_count(0)
    expect(card(page, "Writing")).to_be_focused()
    page.get_by_text("History").click()
    page.get_by_role("button", name="Restore revision 3").press("Enter")
    expect(page.get_by_label("Completed: Lunch")).to_have_attribute("aria-pressed", "true")


def test_replanning_a_block_shows_progress_and_keeps_an_edit_made_meanwhile(visit, url, model):
    edited = threading.Event()
    model.default = lambda seen: edited.wait(120) and coach()(seen)
    page = visit(url)
    page.get_by_role("button", name="Replan Morning").click()
    expect(page.locator("#progress")).to_contain_text("Planning.")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("Planning.")
    drag(page, card(page, "Workout"), 5)
    said(page, "Moved")
    edited.set()
    expect(page.locator("#news")).to_contain_text("Replanned Morning")
    expect(page.locator("#progress")).to_be_hidden()
    expect(card(page, "Breakfast")).to_have_count(0)
    assert stored("Workout") == ("07:05", 30, "Morning")


def test_planning_an_empty_day_editing_a_block_and_paging_the_history(visit, url, ada, monkeypatch):
    monkeypatch.setattr("routines.admin.day_editor.pages.HISTORY_PAGE", 1)
    page = visit(reverse("admin:routines_day", args=[ada.pk, DAY + timedelta(1)]), width=390)
    expect(page.locator("#why")).to_be_hidden()
    page.get_by_role("button", name="Plan this day").click()
    expect(page.locator("#why")).to_be_visible(timeout=SOME_POLLS_MS)

    page.set_viewport_size({"width": 1440, "height": 900})
    page.locator(".band-name").nth(1).click()
    page.get_by_label("Name", exact=True).fill("Deep work")
    until = page.get_by_label("Until")
    was = until.input_value()
    until.fill("05:00")
    until.press("Enter")
    expect(until).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_role("button", name="Save")).to_be_in_viewport()
    until.fill(was)
    until.press("Enter")
    said(page, "to Deep work")

    page.get_by_text("History").click()
    page.get_by_role("button", name="Show older").press("Enter")
    expect(page.locator(".steps > :focus")).to_contain_text("Revision 1")


def test_a_viewer_on_a_phone_reads_but_cannot_edit(visit, url):
    viewer = User.objects.create_user("vic", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_plan"))
    page = visit(url, user=viewer, width=390, scheme="dark")
    card(page, "Workout").click()
    expect(page.get_by_label("Title")).to_be_disabled()
    expect(page.get_by_role("button", name="Add task")).to_have_count(0)
    for path in (url, f"{url}week/", f"{url}print/"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert serious_faults(page) == []


def test_moving_tomorrows_workout_takes_two_actions_from_home(visit, ada):
    for days in (0, 1):
        plan = plan_for(ada, ada.local_date(timezone.now()) + timedelta(days))
    page = visit()
    with page.expect_navigation():
        page.get_by_role("link", name="Tomorrow").click()
    drag(page, card(page, "Workout"), 15)
    said(page, "Moved “Workout”")
    assert plan.tasks.get(task_title="Workout").scheduled_time == time(7, 15)


def test_the_week_is_planned_and_tasks_change_days_by_pointer_key_and_form(visit, url, ada):
    for days in range(1, 6):
        plan_for(ada, DAY + timedelta(days))
    page = visit(f"{url}week/")
    monday, tuesday = (page.locator(".weekday").nth(n) for n in range(2))
    monday.get_by_role("link", name="Workout").hover()
    page.mouse.down()
    tuesday.locator("h3").hover()
    page.mouse.up()
    said(page, "Moved “Workout” from Mon 12 Jan to Tue 13 Jan")
    expect(tuesday.locator(":focus")).to_contain_text("Workout")
    page.get_by_role("button", name="Undo the move").click()
    expect(monday.locator(":focus")).to_contain_text("Workout")
    press(page, "ArrowRight", "ArrowRight", "Enter")
    said(page, "to Wed 14 Jan")
    expect(page.locator("[data-date='2099-01-14'] :focus")).to_contain_text("Workout")

    monday.get_by_role("button", name="Move Lunch").click()
    page.get_by_label("Start").fill("03:00")
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("would start outside")
    page.get_by_label("Start").fill("14:00")
    press(page, "Enter")
    expect(tuesday.get_by_role("link", name="2:00 PM Lunch")).to_be_visible()

    page.get_by_role("button", name="Plan this week").click()
    said(page, "The week is planned")
    expect(page.get_by_text("No plan")).to_have_count(0)
