import re

from playwright.sync_api import expect

from holistic.accounts.models import Member
from tests.support.admin_pages import MARKUP, staff
from tests.support.browser import serious_faults


def test_a_coach_previews_and_imports_a_roster_then_starts_a_member(visit):
    page = visit("/admin/accounts/member/import/", user=staff("Coach"))
    rows = f"Name,Email,Time zone\n{MARKUP},a@example.org,Paris\nBo,b@example.org,Mars\n"
    file = {"name": "roster.csv", "mimeType": "text/csv", "buffer": rows.encode()}
    page.get_by_label("Roster file").set_input_files(file)
    expect(page.locator("#roster .notice")).to_contain_text("No column is named")
    page.get_by_label("Their id").select_option("email")
    expect(page.locator("#roster .notice")).to_contain_text("will add 1")
    expect(page.locator("#roster .notice")).to_contain_text("Row 3 will be left out")
    assert not Member.objects.exists()
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#imports")).to_contain_text("Added 1")
    assert list(Member.objects.values_list("name", "coaches__username")) == [(MARKUP, "coach")]

    page.goto("/admin/accounts/member/add/")
    page.get_by_label("Name", exact=True).fill("Cy")
    page.get_by_label("Id, as").fill("a@example.org")
    page.get_by_role("button", name="Add them").click()
    expect(page.get_by_label("Id, as")).to_have_attribute("aria-invalid", "true")
    assert serious_faults(page) == []
    page.get_by_label("Id, as").fill("cy")
    page.get_by_role("button", name="Add them").click()
    expect(page.locator("#started")).to_contain_text("Their first plan is below")
    expect(page.get_by_label("Send this to Cy")).to_have_value(re.compile("^http"))
