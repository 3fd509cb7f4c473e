import io
import json

import pytest
from django.core.management import CommandError, call_command

from benchmarks.harness.replies import Call, Http
from memory.models import Character, Fact
from tests.support.chat import calls, respond

pytestmark = pytest.mark.usefixtures("no_embeddings")


def run(*arguments):
    out = io.StringIO()
    call_command("chat", *arguments, stdout=out, stderr=io.StringIO())
    return out.getvalue()


def test_a_conversation_shows_what_was_done_and_ends_by_extracting_facts(db, model, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("I am allergic to peanuts\n\nAdd a nap\n"))
    found = {"message": 1, "category": "constraint", "key": "allergy", "value": "peanuts"}
    model.script(
        "Noted\x1b[2J.",
        calls(Call("task_action", {"action": "create", "task_text": "Nap"})),
        respond("Added.", action_id="nod"),
        {"facts": [found]},
    )
    assert run().splitlines() == [
        "Robin: Noted[2J.",
        "Robin: Added.",
        "  changed: Added: Nap",
        "  action_id: nod",
        "Remembered (constraint) allergy: peanuts",
    ]
    assert Fact.objects.get().source.text == "I am allergic to peanuts"


def test_one_message_to_a_chosen_character_as_json(db, model):
    Character.objects.create(name="Kit", persona="You are brisk.")
    model.script("Hello.", Http(400))
    assert json.loads(run("Hi", "--json", "--character", "kit"))["text_response"] == "Hello."
    assert model.requests[0].prompt.startswith("You are Kit. You are brisk.")


def test_with_no_model_it_names_the_setting(db):
    with pytest.raises(CommandError, match="HOLISTIC_LLM_MODEL"):
        run("Hi")
