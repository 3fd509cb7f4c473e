"""Two coaches, a slow line and a lost reply: nothing that anyone typed or did goes missing."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from holistic.accounts.models import User
from routines.models import Plan, PlanItem
from tests.support.day_editor import DAY, card, drag, plan_for, press, said, stored
from tests.support.plans import coach

HIDDEN = "Object.defineProperty(document, 'hidden', {value: true})"


@pytest.fixture
def open_day(visit, ada):
    """Unless a page polls, it learns of changes only when it saves."""
    plan_for(ada, DAY)

    def open_day(name, *, polls=False):
        user = User.objects.create_superuser(name)
        page = visit(reverse("admin:routines_day", args=[ada.pk, DAY]), user=user)
        if not polls:
            page.context.add_init_script(HIDDEN)
            page.evaluate(HIDDEN)
        return page

    return open_day


def field(page, label):
    return page.get_by_role("dialog").get_by_label(label, exact=True)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def sheet(page):
    return expect(page.get_by_role("dialog"))


def check_in(title):
    task = PlanItem.objects.get(task_title=title)
    return task.check_in_status, task.check_in_rating, task.check_in_notes


def lose_next_reply(page):
    page.route("**/edit/", lambda r: (r.fetch(), r.abort("connectionreset")), times=1)


def test_a_note_and_a_rating_both_stand_and_one_field_is_asked_about(open_day):
    amy, bea = open_day("amy"), open_day("bea")
    amy.get_by_label("Completed: Workout").click()
    said(amy, "completed")
    bea.reload()
    for page in (amy, bea):
        card(page, "Workout").click()
    field(amy, "Notes").fill("Knee ached.")
    click(amy, "Save")
    said(amy, "Wrote notes")
    field(bea, "Rating").select_option("4")
    click(bea, "Save")
    said(bea, "Rated")
    assert check_in("Workout") == ("completed", 4, "Knee ached.")

    card(amy, "Workout").click()
    field(amy, "Rating").select_option("2")
    click(amy, "Save")
    sheet(amy).to_contain_text("bea changed this to “4 of 5”")
    assert check_in("Workout")[1] == 4
    click(amy, "Save")
    sheet(amy).to_have_count(0)
    assert check_in("Workout") == ("completed", 2, "Knee ached.")


def test_a_check_in_being_typed_outlives_a_replan_and_a_deletion(open_day, model):
    model.default = coach()
    amy, bea = open_day("amy"), open_day("bea")
    card(amy, "Workout").click()
    field(amy, "Check-in").select_option("completed")
    field(amy, "Notes").fill("Knee ached.")
    press(amy, "Escape")
    sheet(amy).to_contain_text("press Cancel to discard")

    click(bea, "Replan Morning")
    expect(card(bea, "Workout")).to_have_count(0)
    click(amy, "Save")
    sheet(amy).to_contain_text("Someone removed this task")
    expect(field(amy, "Notes")).to_be_visible()
    click(amy, "Save")
    sheet(amy).to_have_count(0)
    assert stored("Workout") == ("07:00", 30, "Morning")
    assert check_in("Workout") == ("completed", None, "Knee ached.")

    card(amy, "Lunch").click()
    field(amy, "Notes").fill("Soup.")
    card(bea, "Lunch").click()
    click(bea, "Delete")
    said(bea, "Removed “Lunch”")
    click(amy, "Save")
    sheet(amy).to_contain_text("Someone removed this task")
    click(amy, "Save")
    said(amy, "Added “Lunch”")
    assert check_in("Lunch") == ("", None, "Soup.")


def test_typing_during_a_slow_save_and_a_move_before_a_reload_are_kept(open_day):
    amy, waiting = open_day("amy"), []
    card(amy, "Lunch").click()
    field(amy, "Description").fill("Soup")
    amy.route("**/edit/", lambda route: waiting.append(route), times=1)
    with amy.expect_request("**/edit/"):
        click(amy, "Save")
    field(amy, "Description").fill("Soup and bread")
    waiting[0].continue_()
    sheet(amy).to_contain_text("is not saved yet")
    sheet(amy).not_to_contain_text("changed this")
    amy.locator(".lanes").click(position={"x": 20, "y": 5}, force=True)
    expect(field(amy, "Description")).to_have_value("Soup and bread")
    click(amy, "Save")
    expect(card(amy, "Lunch")).to_contain_text("Soup and bread")

    # With the page's clock stopped, the pause that would save the move never ends.
    amy.clock.install(time=0)
    amy.clock.pause_at(3600)
    amy.on("dialog", lambda question: question.accept())
    card(amy, "Workout").focus()
    press(amy, "ArrowDown")
    amy.reload()
    bea = open_day("bea", polls=True)
    expect(card(bea, "Workout")).to_contain_text("7:05 AM")


def test_unticking_and_restoring_keep_what_the_member_did(open_day, api):
    lunch = f"/api/plan-items/{PlanItem.objects.get(task_title='Lunch').pk}/check-in"
    api.post(lunch, {"status": "completed", "rating": 5, "notes": "Soup."})
    amy, bea = open_day("amy"), open_day("bea")
    amy.get_by_label("Completed: Lunch").click()
    said(amy, "Unmarked")
    assert check_in("Lunch") == ("", 5, "Soup.")
    card(amy, "Lunch").click()
    field(amy, "Notes").fill("")
    click(amy, "Save")
    said(amy, "Cleared the notes")
    new = {"analysis_id": Plan.objects.get().pk, "title": "Swim", "start_time": "14:00"}
    api.post("/api/plan-items", new | {"is_completed": True})

    bea.reload()
    bea.get_by_text("History").click()
    click(bea, "Restore revision 2")
    said(bea, "Restored revision 2")
    assert (check_in("Lunch"), check_in("Swim")[0]) == (("completed", 5, "Soup."), "completed")


def test_saving_again_after_a_lost_reply_repeats_nothing(open_day):
    amy = open_day("amy")
    click(amy, "Add a task to Afternoon")
    field(amy, "Title").fill("Tea")
    lose_next_reply(amy)
    click(amy, "Save")
    expect(amy.get_by_role("alert")).to_contain_text("can't be reached")
    click(amy, "Save")
    said(amy, "saved already")
    sheet(amy).to_have_count(0)
    assert Plan.objects.get().revision == 2

    click(amy, "Add a task to Afternoon")
    field(amy, "Title").fill("Nap")
    lose_next_reply(amy)
    click(amy, "Save")
    expect(amy.get_by_role("alert")).to_contain_text("can't be reached")
    field(amy, "Title").fill("Long nap")
    click(amy, "Save")
    said(amy, "Renamed “Nap” to “Long nap”")

    lose_next_reply(amy)
    amy.locator("#undo").click()
    expect(amy.get_by_role("alert")).to_contain_text("can't be reached")
    amy.locator("#undo").click()
    said(amy, "saved already")
    titles = PlanItem.objects.filter(block__name="Afternoon").values_list("task_title", flat=True)
    assert list(titles) == ["Tea", "Nap", "Lunch"]


def test_undo_names_and_takes_back_ones_own_change(open_day):
    amy, bea = open_day("amy"), open_day("bea")
    drag(amy, card(amy, "Workout"), 15)
    expect(amy.locator("#undo")).to_contain_text("Moved “Workout”")
    bea.reload()
    expect(bea.locator("#undo")).to_have_attribute("aria-disabled", "true")
    bea.get_by_label("Completed: Lunch").click()
    expect(bea.locator("#undo")).to_contain_text("Marked “Lunch” completed")

    amy.locator("#undo").click()
    said(amy, "Undid revision 2: Moved “Workout”")
    assert (stored("Workout")[0], check_in("Lunch")[0]) == ("07:00", "completed")
    expect(amy.locator("#undo")).to_have_attribute("aria-disabled", "true")


def test_the_plain_form_asks_about_a_removed_task_and_brings_it_back(open_day):
    amy, bea = open_day("amy"), open_day("bea")
    amy.goto(reverse("admin:routines_plan_change", args=[Plan.objects.get().pk]))
    amy.locator("[name=tasks-3-status]").select_option("partial")
    card(bea, "Lunch").focus()
    press(bea, "Delete")
    said(bea, "Removed “Lunch”")
    amy.locator("[name=_save]").click()
    expect(amy.get_by_text("Someone removed this task")).to_be_visible()
    amy.locator("[name=_save]").click()
    expect(amy.get_by_text("was changed successfully")).to_be_visible()
    assert check_in("Lunch")[0] == "partial"
