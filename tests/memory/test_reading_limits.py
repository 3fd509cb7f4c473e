"""How much the companion reads at once, at each limit and far past it."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from memory.chat.allowed_links import is_under
from memory.facts import extraction_job
from memory.facts.editing import store_fact
from memory.messages.editing import add_message
from memory.models import ChecklistItem
from memory.recall.ranking.terms import search_words
from tests.support.chat import chat, respond, use

pytestmark = pytest.mark.usefixtures("no_embeddings")

NOW = datetime(2026, 6, 1, tzinfo=UTC)


def extract(member, model, texts):
    for text in texts:
        message = add_message(member=member, role="user", text=text, sent_at=NOW)
        extraction_job.mark_for_extraction(message)
    model.default = {"facts": []}
    extraction_job.extract_facts(member)
    return [seen.messages[-1]["content"] for seen in model.requests]


@pytest.mark.parametrize(
    ("turns", "length", "batches"),
    [
        (8, 10, [8]),
        (33, 10, [8, 8, 8, 8, 1]),
        (4, 2_000, [4]),
        (4, 2_001, [3, 1]),
        (3, 20_000, [1, 1, 1]),
    ],
)
def test_the_turns_in_one_extraction_call(ada, model, turns, length, batches):
    prompts = extract(ada, model, ["Zither ".ljust(length, "x")] * turns)
    assert [prompt.count("Zither") for prompt in prompts] == batches


@pytest.mark.parametrize("count", [40, 120])
def test_the_known_facts_in_an_extraction_call(ada, model, count):
    for n in range(count):
        said = NOW - timedelta(minutes=n)
        store_fact(member=ada, category="context", key=f"k{n}", value=f"zither{n}", now=said)
    [prompt] = extract(ada, model, ["Hello"])
    assert sorted(map(int, re.findall(r"zither(\d+)", prompt))) == list(range(40))


@pytest.mark.parametrize(
    ("count", "length", "shown"),
    [(20, 9, [9] * 20), (200, 9, [9] * 20), (1, 1_500, [1_500]), (1, 15_000, [1_500])],
)
def test_the_recent_messages_in_a_turn(api, ada, model, count, length, shown):
    for _ in range(count):
        add_message(member=ada, role="user", text="z" * length, sent_at=NOW)
    model.script(respond())
    chat(api)
    said = " ".join(each["content"] for each in model.requests[0].messages[1:])
    assert list(map(len, re.findall("z{9,}", said))) == shown


@pytest.mark.parametrize("count", [6, 60])
def test_the_passages_in_a_turn(api, ada, model, count):
    for n in range(count):
        text = f"My zither has string{n}."
        add_message(member=ada, role="user", text=text, sent_at=NOW, conversation="Older")
    model.script(respond())
    chat(api, "What about my zither?")
    assert len(re.findall(r"string\d+", model.requests[0].prompt)) == 6


@pytest.mark.parametrize("count", [20, 60])
def test_the_done_to_dos_that_are_listed(ada, count):
    for n in range(count):
        use("task_action", ada, action="create", task_text=f"Errand {n}")
    ChecklistItem.objects.update(completed_at=NOW)
    assert len(use("task_action", ada, action="list").data["tasks"]) == 20


def test_the_last_word_of_the_longest_message_is_found(api, ada):
    add_message(member=ada, role="user", text=" zither".rjust(20_000, "x"), sent_at=NOW)
    assert len(api.get("/api/user/ada/recall", {"q": "zither"}).json()["results"]) == 1


def test_a_word_is_matched_by_its_start():
    assert [search_words("x" * length) for length in (40, 400)] == [["x" * 40]] * 2


def test_the_length_of_a_link():
    site = "https://example.org/"
    allowed = [is_under(site.ljust(length, "x"), site) for length in (2_000, 2_001, 20_000)]
    assert allowed == [True, False, False]
