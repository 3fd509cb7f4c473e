from django.urls import reverse
from playwright.sync_api import expect

from tests.support.admin_pages import staff
from tests.support.browser import serious_faults


def test_a_coach_agrees_to_replace_a_plan_without_choosing_the_file_again(visit, ada):
    page = visit(reverse("admin:member", args=[ada.pk]), user=staff("Coach"))

    def choose(task):
        text = f"# Monday 21 December 2026\n## Morning\n- 7:00-7:30 {task}\n"
        file = {"name": f"{task}.md", "mimeType": "text/markdown", "buffer": text.encode()}
        page.get_by_label("Older plan").set_input_files(file)
        page.get_by_role("button", name="Import plan").click()

    choose("Walk")
    expect(page.locator("#toast")).to_have_text("Imported Walk.md.")
    choose("Swim")
    refusal = page.locator("#uploads").get_by_role("alert")
    expect(refusal).to_contain_text("already a plan for Monday 21 December 2026")
    assert ada.plans.get().tasks.get().task_title == "Walk"
    assert serious_faults(page) == []

    agreement = page.get_by_label("Replace that day’s plan")
    agreement.check()
    page.get_by_role("button", name="Import plan").click()
    expect(page.locator("#toast")).to_have_text("Imported Swim.md.")
    expect(agreement).not_to_be_checked()
    assert ada.plans.get().tasks.get().task_title == "Swim"
