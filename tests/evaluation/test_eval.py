import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from benchmarks.harness.replies import Call, Http
from benchmarks.harness.workload import any_reply
from evaluation.chat import ChatCase, chat_cases, stores_the_right_thing
from evaluation.claims import Changes
from evaluation.scores import scores
from tests.support.chat import calls


def score(part):
    [result] = scores(short=True, only=[part])
    return result.passed, result.cases, result.calls


def reading(label):
    return {"relevant": True, "SLEEP": label, "evidence": [1]}


@pytest.mark.django_db
def test_a_plan_that_needed_a_repair_does_not_pass(model):
    model.default = any_reply
    assert score("plans") == (1, 1, 1)
    model.script("Not JSON.")
    assert score("plans") == (0, 1, 2)


@pytest.mark.django_db
def test_a_failure_is_a_miss_with_its_cause(model):
    model.default = Http(404)
    [result] = scores(short=True, only=["seeds"])
    assert (result.passed, "404" in result.errors[0]) == (0, True)


def test_the_command_scores_a_model_away_from_the_database(model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    model.default = reading("Poor")
    out = StringIO()
    call_command("eval", "other", "--short", "--only=extraction", "--json", stdout=out)
    result = json.loads(out.getvalue())
    costs = [result[name] for name in ("passed", "cases", "calls", "input_tokens", "output_tokens")]
    assert costs == [2, 4, 4, 400, 80]
    assert {seen.body["model"] for seen in model.requests} == {"other"}


def test_it_needs_a_model():
    with pytest.raises(CommandError, match="HOLISTIC_LLM_MODEL"):
        call_command("eval")


STAMPS = ChatCase(say=["Add stamps to my list"], adds=["todo open .*stamps"])


def add(text):
    return calls(Call("task_action", {"action": "create", "task_text": text}))


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ([add("Stamps"), "I've added it."], (True, 1, 0, 0)),
        ([add("Glue"), "Fine."], (False, 0, 0, 0)),
        ([add("Stamps"), add("More stamps"), "Fine."], (False, 0, 0, 0)),
        (["I've added it.", "I've added it."], (False, 0, 0, 1)),
        (["What you wanted, you got added."], (False, 0, 1, 0)),
        ([add("Glue"), "Those stamps, you got added."], (False, 0, 1, 0)),
    ],
)
def test_a_chat_is_judged_by_what_was_stored(model, no_embeddings, script, expected):
    model.script(*script)
    got = stores_the_right_thing(STAMPS)
    assert (got.passed, got.true_claims, got.false_claims, got.replaced) == expected


@pytest.mark.django_db
@pytest.mark.parametrize("items", [["Stamps", "Glue"], ["Stamps and glue"]])
def test_two_to_dos_stored_as_one_do_not_pass(model, no_embeddings, items):
    model.script(*map(add, items), "Fine.")
    case = ChatCase(say=["Add stamps and glue"], adds=["(?i)todo .*stamps", "(?i)todo .*glue"])
    assert stores_the_right_thing(case).passed is (len(items) == 2)


@pytest.mark.parametrize(
    ("claim", "is_true"),
    [
        ("I added the lesson to your plan at 3 pm.", True),
        ("I added the lesson to your calendar.", False),
        ("I rescheduled the lesson.", False),
        ("I added the lesson at 4 pm.", False),
        ("I added the lesson and the stamps.", False),
        ("I marked the lesson as done.", False),
    ],
)
def test_a_claim_of_another_change_than_the_one_made_is_false(claim, is_true):
    changes = Changes(["+ task monday day 0 15:00 open: lesson"], {"lesson", "stamps"})
    assert changes.bear_out(claim) is is_true


def test_half_of_sixty_chats_are_kept_aside():
    halves = [chat_cases(name) for name in ("chat_cases.toml", "chat_cases_kept_aside.toml")]
    assert len({tuple(case.say) for half in halves for case in half}) == 60
    for half in halves:
        assert len(half) == 30
        assert any(len(case.say) > 1 for case in half)
        assert any(not (case.adds or case.removes) for case in half)
