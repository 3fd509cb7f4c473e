from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from holistic.accounts.models import Member
from memory import demo
from tests.support.admin_pages import MARKUP, staff
from tests.support.browser import serious_faults
from tests.support.chat import respond


def test_a_coach_corrects_a_fact(visit):
    demo.load(timezone.now())
    page = visit(user=staff("Coach"))
    assert serious_faults(page) == []
    page.get_by_role("link", name="Ada (made-up)").first.click()
    fact = page.locator(".fact", has_text="exercise")
    expect(fact).to_contain_text("Was jogging")
    expect(fact.get_by_role("link").first).to_contain_text("got me into swimming")

    fact.get_by_text("Correct").click()
    fact.get_by_label("Value").fill(f"rowing {MARKUP}")
    fact.get_by_label("About").fill(" ")
    fact.get_by_role("button", name="Save").click()
    expect(fact.get_by_role("alert")).to_have_text("A key needs a letter or a digit.")
    expect(fact.get_by_label("About")).to_have_attribute("aria-invalid", "true")
    expect(fact.get_by_label("Value")).to_have_value(f"rowing {MARKUP}")
    assert serious_faults(page) == []

    fact.get_by_label("About").fill("exercise")
    page.keyboard.press("Enter")
    expect(fact.locator("strong")).to_have_text(f"rowing {MARKUP}")
    expect(fact.locator("del")).to_have_text(["swimming", "jogging"])
    ada = Member.objects.get(user_id="demo-ada")
    assert ada.facts.current().get(key="exercise").value == f"rowing {MARKUP}"

    night = b"start,end\n2020-03-01 23:00,2020-03-02 07:00\n"
    file = {"name": "nights.csv", "mimeType": "text/csv", "buffer": night}
    page.get_by_label("Sleep file").set_input_files(file)
    page.get_by_role("button", name="Import sleep").click()
    expect(page.locator("#sleep .figure")).to_have_text("8 h 00")


def test_staff_talk_and_play_with_the_character(visit, model, monkeypatch):
    monkeypatch.setenv("HOLISTIC_EMBEDDINGS", "off")
    sun = {"type": "draw", "draw_shapes": [{"shape": "circle", "x": 50, "y": 50, "size": 20}]}
    model.script(
        respond("A sun.", whiteboard_action=sun),
        respond("Your turn.", user_move_detected=4, game_move=0),
    )
    page = visit(reverse("admin:memory_practice"), scheme="dark")
    box = page.get_by_role("textbox", name="Message")
    box.fill("Draw something")
    box.press("Enter")
    expect(page.locator("#whiteboard circle")).to_be_visible()
    expect(box).to_have_value("")
    expect(box).to_be_focused()
    page.get_by_role("button", name="Cell 4: free").click()
    expect(page.locator("#game button")).to_have_text(["O", "", "", "", "X", "", "", "", ""])
    assert serious_faults(page) == []
