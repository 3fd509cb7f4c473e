import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from benchmarks.harness.replies import Http
from benchmarks.harness.workload import any_reply
from evaluation.scores import scores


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
