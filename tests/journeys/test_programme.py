from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from holistic.accounts.models import Member
from routines.progress.drop_off import find_drop_offs
from tests.support.admin_pages import staff
from tests.support.browser import serious_faults

ROSTER = "id,name\n" + "".join(f"m{n},Made-up {n:02}\n" for n in range(30))


def check_in(member, days):
    plan = member.plans.create(date=timezone.localdate() + timedelta(days - 1))
    block = plan.blocks.create(block_order=1)
    for day in range(days):
        at = timezone.now() + timedelta(day)
        plan.tasks.create(block=block, task_order_in_block=day, checked_in_at=at)


def test_a_coach_enrols_a_roster_and_finds_the_two_who_dropped_off(visit):
    page = visit("/admin/accounts/member/import/", user=staff("Coach"))
    file = {"name": "roster.csv", "mimeType": "text/csv", "buffer": ROSTER.encode()}
    page.get_by_label("Roster file").set_input_files(file)
    page.get_by_label("Give them all a tag").fill("spring")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#imports")).to_contain_text("Added 30")

    page.goto("/admin/routines/programme/add/")
    page.get_by_label("Name").fill("Walking")
    page.get_by_label("Weeks").fill("6")
    page.get_by_role("button", name="Save", exact=True).click()
    step = page.locator("#new-step")
    step.get_by_text("Add a commitment").click()
    step.get_by_label("Title").fill("Walk")
    step.get_by_label("Last week").fill("7")
    step.get_by_role("button", name="Add").click()
    expect(step.get_by_role("alert")).to_contain_text("the programme has 6")
    step.get_by_label("Last week").fill("6")
    step.get_by_role("button", name="Add").click()
    page.get_by_label("Everyone with the tag").select_option("spring")
    page.get_by_role("button", name="Enrol", exact=True).click()
    expect(page.locator("#members tbody tr")).to_have_count(30)

    for member in Member.objects.exclude(user_id="m21"):
        check_in(member, 3 if member.user_id == "m7" else 7)
    find_drop_offs(timezone.now() + timedelta(days=7))
    page.reload()
    stopped = page.locator("#members tbody tr", has_text="Dropped off").get_by_role("link")
    expect(stopped).to_have_text(["Made-up 07", "Made-up 21"])
    assert serious_faults(page) == []

    page.goto("/admin/")
    page.get_by_role("link", name="Write to them").first.click()
    page.get_by_label("Write to Made-up").fill("How are you getting on?")
    page.locator("#inbox").get_by_role("button", name="Send").click()
    expect(page.locator("#inbox .bubble")).to_have_text("How are you getting on?")
    expect(page.get_by_label("Write to Made-up")).to_be_empty()
