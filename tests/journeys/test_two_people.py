"""Double clicks, lost replies and stale pages, outside the day editor."""

import time

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from formulas.admin import compilations
from formulas.demo import EXAMPLES
from formulas.models import Compilation, Seed
from memory.facts.editing import store_fact
from memory.models import Message
from tests.support.admin_pages import staff
from tests.support.chat import respond

pytestmark = pytest.mark.usefixtures("no_embeddings")

AGENDA = (EXAMPLES / "overtraining.md").read_text()
LOST = '<link rel="icon" href="data:,">The reply was lost.'


def lose_the_reply(page, pattern):
    """The server handles the next post, and the browser gets a proxy's error."""

    def lose(route):
        route.fetch(max_redirects=0)
        route.fulfill(status=409, content_type="text/html", body=LOST)

    page.route(pattern, lose, times=1)


def test_a_double_click_makes_one_seed_and_a_stale_agenda_undoes_nothing(visit, monkeypatch):
    start = compilations.start_compile
    monkeypatch.setattr(compilations, "start_compile", lambda **k: (time.sleep(0.4), start(**k))[1])
    mine = visit("/admin/formulas/compilation/add/")
    mine.get_by_label("Agenda").fill(AGENDA)
    mine.get_by_role("button", name="Compile").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 150) }"
    )
    mine.get_by_role("link", name="Edit the agenda").click()
    expect(mine.get_by_label("Agenda")).to_have_value(AGENDA)
    assert Compilation.objects.count() == 1

    theirs = visit(mine.url, user=staff("Analyst"))
    newer, typed = (AGENDA.replace("# ", f"# {word} ", 1) for word in ("Their", "My"))
    theirs.get_by_label("Agenda").fill(newer)
    lose_the_reply(theirs, "**/compilation/add/*")
    theirs.get_by_role("button", name="Compile").click()
    expect(theirs.get_by_text("The reply was lost.")).to_be_visible()
    theirs.go_back()
    theirs.get_by_label("Agenda").fill(newer)
    theirs.get_by_role("button", name="Compile").click()
    expect(theirs.get_by_role("link", name="Edit the agenda")).to_be_visible()
    assert Compilation.objects.count() == 2

    mine.get_by_label("Agenda").fill(typed)
    mine.get_by_role("button", name="Compile").click()
    expect(mine.get_by_role("alert")).to_contain_text("analyst saved version 2")
    expect(mine.get_by_label("Agenda")).to_have_value(typed)
    latest = Seed.objects.get().latest
    assert (latest.number, latest.agenda) == (2, newer)


def test_two_coaches_correct_one_fact(visit, ada):
    fact = store_fact(member=ada, category="context", key="job", value="baker", now=timezone.now())
    address = f"/admin/accounts/member/{ada.pk}/"
    pages = visit(address), visit(address, user=staff("Coach"))
    mine, theirs = (page.locator(f"#correct-{fact.pk}") for page in pages)
    for form, value in ((theirs, "chef"), (mine, "miller")):
        form.get_by_text("Correct").click()
        form.get_by_label("Value").fill(value)
    theirs.get_by_label("About").fill("work")
    theirs.get_by_role("button", name="Save").click()
    expect(pages[1].locator("#toast")).to_contain_text("corrected")

    mine.get_by_role("button", name="Save").click()
    expect(mine.get_by_role("alert")).to_contain_text("It is now “chef”")
    expect(mine.get_by_label("Value")).to_have_value("miller")
    mine.get_by_role("button", name="Save").click()
    expect(pages[0].locator("#toast")).to_contain_text("corrected")
    assert ada.facts.current().values_list("key", "value").get() == ("work", "miller")


def test_a_message_sent_again_after_a_lost_reply_is_one_turn(visit, model):
    model.script(respond("First reply"), respond("Second reply"))
    page = visit("/admin/memory/chat/practice/")
    box = page.locator("#say textarea")
    lose_the_reply(page, "**/practice/say/")
    box.fill("Hello")
    box.press("Enter")
    expect(page.locator("#say").get_by_role("alert")).to_be_visible()
    box.press("Enter")
    expect(page.get_by_text("First reply")).to_be_visible()
    assert Message.objects.filter(role="user").count() == 1

    box.fill("Hello")
    box.press("Enter")
    expect(page.get_by_text("Second reply")).to_be_visible()
