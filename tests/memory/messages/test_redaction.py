import json

import pytest
from django.utils import timezone

from benchmarks.harness.replies import Call, Http
from memory.facts.editing import add_fact
from memory.messages.editing import add_message
from memory.models import Turn
from tests.support.chat import calls, respond

pytestmark = pytest.mark.usefixtures("no_embeddings")

SECRET = 'the "Café" zqclub'
RECALL = Call("recall_user_info", {"category": "all"})


def stored():
    return json.dumps(list(Turn.objects.values_list("result", "progress")))


def chat(api, model, *replies):
    model.script(*replies)
    return api.job("/api/user/ada/chat", {"message": "Hello"})


@pytest.fixture
def fact(ada):
    now = timezone.now()
    add_fact(member=ada, category="context", key="job", value="baker", now=now)
    return add_fact(member=ada, category="context", key="club", value=SECRET, now=now)


def test_a_forgotten_fact_leaves_the_tool_calls_of_ended_and_failed_turns(api, model, fact):
    chat(api, model, calls(RECALL), respond("Hi"))
    assert chat(api, model, calls(RECALL), Http(401))["status"] == "failed"
    assert stored().count("zqclub") == 3
    api.delete(f"/api/facts/{fact.pk}")
    assert (stored().count("zqclub"), stored().count("baker")) == (0, 3)


def test_the_turn_that_forgets_does_not_keep_it(api, model, fact):
    forget = Call("forget_user_info", {"category": "context", "key": "club", "value": SECRET})
    turn = chat(api, model, calls(RECALL), calls(forget), respond("Done"))
    assert [call["ok"] for call in turn["result"]["tool_calls"]] == [True, True]
    assert (stored().count("zqclub"), stored().count("baker")) == (0, 1)


def test_a_deleted_message_leaves_the_passages_that_other_turns_found(api, model, ada):
    said = [
        add_message(member=ada, role="user", text=f"I joined\n{club}", sent_at=timezone.now())
        for club in (SECRET, "a choir")
    ]
    chat(api, model, calls(Call("recall_memory", {"query": "joined"})), respond("Hi"))
    assert "zqclub" in stored()
    assert api.delete(f"/api/messages/{said[0].pk}").status_code == 204
    assert ("zqclub" in stored(), "a choir" in stored()) == (False, True)
