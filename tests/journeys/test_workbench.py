import re

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from formulas import demo
from formulas.models import Example, Label
from tests.formulas.judging import table
from tests.support.browser import serious_faults

pytestmark = pytest.mark.usefixtures("no_embeddings")

NOTES = table(
    ("Ada", "2026-01-05", "Ten hill repeats. The pain in my shin stopped me. Rain all day."),
    ("Ben", "2026-01-06", "A new bicycle."),
    header=("subject", "date", "text"),
)
READ = {"relevant": True, "SOURCE": "Own", "SYMPTOM": "Injury", "evidence": [2]}


def test_from_an_agenda_to_a_highlighted_quote(visit, model):
    model.default = READ | {"TRAINED_ANYWAY": False, "TOOK_A_REST_DAY": False}
    page = visit("/admin/formulas/seed/")
    page.get_by_role("link", name="Write an agenda").first.click()
    page.get_by_role("button", name="Start from this example").click()
    page.get_by_label("Approach").select_option("outline")
    page.get_by_role("button", name="Compile").click()

    verdict = page.locator("#tried .wb-verdict")
    expect(verdict).to_have_text("Carry on", timeout=30_000)
    page.get_by_role("group", name="Row 1").get_by_label("Symptom").select_option("Injury")
    expect(verdict).to_have_text("Ease off")
    assert serious_faults(page) == []

    page.get_by_role("link", name="Review and publish").click()
    expect(page.get_by_role("group", name="Score is at least 12")).to_contain_text("Stop")
    page.get_by_role("button", name="Tick them all").click()
    assert serious_faults(page) == []
    page.get_by_role("button", name="Save and publish").click()
    expect(page.get_by_text("Version 1 is published.")).to_be_visible()
    assert Example.objects.filter(verdict="Stop").exists()

    page.locator(".page").get_by_role("link", name="Start a run").click()
    page.locator(".page").get_by_role("link", name="Upload a dataset").click()
    file = {"name": "notes.csv", "mimeType": "text/csv", "buffer": NOTES.getvalue()}
    page.get_by_label("File").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("[data-estimate]")).to_contain_text("Up to 2 model calls", timeout=30_000)
    assert model.requests == []
    page.get_by_label("As of").fill("2026-01-10")
    page.get_by_role("button", name="Start the run").click()

    expect(page.get_by_text("Succeeded")).to_be_visible(timeout=30_000)
    page.get_by_role("link", name="Ada").click()
    expect(page.locator(".wb-taken")).to_contain_text("“Ease off” if")
    page.get_by_role("link", name=re.compile(r"\+8.*my shin")).first.click()
    expect(page.locator(":target mark")).to_have_text("The pain in my shin stopped me.")
    expect(page.locator(":target")).to_contain_text("Ten hill repeats.")
    assert serious_faults(page) == []


def test_labelling_by_keyboard_decides_a_verdict(visit):
    demo.load(timezone.now())
    page = visit()
    page.get_by_role("link", name="demo-ada").click()
    expect(page.locator(".wb-taken")).to_contain_text("“High Risk” if score (16) is at least 10")

    page.get_by_role("link", name="Labelling queue").first.click()
    page.get_by_role("link", name="Start labelling").click()
    expect(page.locator(".page")).to_contain_text("Undecided")
    expect(page.get_by_label("None: Rested")).to_be_focused()
    assert serious_faults(page) == []

    page.keyboard.type("4112")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="demo-dara is now High Risk")).to_be_visible()
    expect(page.locator(".wb-verdict")).to_have_text("High Risk")
    labelled = {"STRAIN": "Depleted", "ABOUT": "Self", "LOST_SLEEP": True, "TOOK_REST": False}
    assert Label.objects.get().fields == labelled
