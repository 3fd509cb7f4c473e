import pytest

from benchmarks.harness.replies import Http, Say
from formulas.compiling.approaches import compile_agenda
from formulas.compiling.model_session import CompileFailed
from formulas.language import load
from holistic.llm.failures import ProviderError
from tests.formulas.compiling.tickets import (
    AGENDA,
    OBSERVED,
    PLANNED,
    PROSE,
    RIGHT,
    RULES,
    WRONG,
    add,
    verdict,
    writing,
)

pytestmark = pytest.mark.django_db

CLEAN, LESSON = {"is_faithful": True, "issues": []}, {"lesson": "Copy numbers"}
FAULTED = {"is_faithful": False, "issues": [{"sentence": 2, "fault": "Too strict"}]}


def asked(model):
    return [request.format["name"] for request in model.requests]


def sentences_asked(request):
    return [key.split()[0] for key in request.format["schema"]["properties"]]


def is_right(compiled):
    cases = [[{"OUTAGE": True}], [{"OUTAGE": True}, {"NUISANCE": True}]]
    outputs = [load(compiled.seed).evaluate(rows).output for rows in cases]
    return [(o["SCORE"], o["VERDICT"]) for o in outputs] == [(6, "Routine"), (7, "Escalate")]


def test_prose_takes_three_calls_and_each_sentence_is_read_back(each_wire):
    each_wire.script(OBSERVED, PLANNED, RIGHT)
    compiled = compile_agenda(PROSE)
    assert is_right(compiled)
    assert compiled.seed["filter"] == PLANNED
    assert asked(each_wire) == ["Observations", "Plan", "Rules"]
    assert [finding.code for finding in compiled.problems] == ["unverified"]
    assert "can't check what the words mean" in compiled.assumptions[0]
    assert {
        'Line 2: Description only: "We read each account\'s tickets."',
        'Line 4: "With a total of 7 or more we Escalate." is read as: give Escalate if the score '
        "is 7 or more.",
    } < set(compiled.assumptions)


def test_an_outline_costs_no_call_unless_a_model_is_asked_for(model):
    assert compile_agenda(AGENDA).model_calls == len(model.requests) == 0
    rules = {1: RULES[2], 2: [verdict("Escalate", {"score": ">= 7"})], 3: RULES[4]}
    model.script(OBSERVED, PLANNED, writing(rules | {1: RULES[2][1:]}), writing(rules))
    assert is_right(compile_agenda(AGENDA, "plan_and_act"))
    assert 'No field matches "Nuisance"' in model.requests[3].prompt


def test_a_fix_asks_only_for_the_faulty_sentence_and_names_its_fault(model):
    model.script(OBSERVED, PLANNED, WRONG, RIGHT)
    assert is_right(compile_agenda(PROSE))
    assert sentences_asked(model.requests[3]) == ["2"]
    assert 'The number beside "nuisance" is not 6' in model.requests[3].prompt


def test_an_unusable_reply_uses_up_a_fix(model):
    other = writing({2: [add("nuisance", "1")]})
    model.script(Say("{", cut_off=True), OBSERVED, PLANNED, WRONG, other, WRONG)
    with pytest.raises(CompileFailed, match='Line 3: "A nuisance is worth'):
        compile_agenda(PROSE)
    assert asked(model) == ["Observations"] * 2 + ["Plan"] + ["Rules"] * 3
    assert "cut off" in model.requests[1].prompt


def test_a_provider_that_refuses_is_not_asked_to_fix(model):
    model.default = Http(401)
    events = []
    with pytest.raises(ProviderError):
        compile_agenda(PROSE, "react", record=events.append)
    assert [event.kind for event in events] == ["observe"]


def test_react_corrects_a_sentence_as_it_goes_on_to_the_next(model):
    model.script(OBSERVED, PLANNED, WRONG, "Hmm.", RIGHT, RIGHT)
    assert is_right(compile_agenda(PROSE, "react"))
    assert [sentences_asked(request) for request in model.requests[2:]] == [
        ["thought", "2"],
        ["thought", "2", "3"],
        ["thought", "2", "3"],
        ["thought", "4"],
    ]


def test_reflexion_repairs_a_wrong_draft_in_seven_calls(model):
    model.script(OBSERVED, PLANNED, WRONG, CLEAN, LESSON, RIGHT, CLEAN)
    compiled = compile_agenda(PROSE, "reflexion")
    assert (is_right(compiled), compiled.model_calls) == (True, 7)
    assert 'add 6 for each document that has "nuisance"' in model.requests[3].prompt
    assert all(part in model.requests[5].prompt for part in ("is not 6", "Copy numbers"))


def test_reflexion_keeps_the_best_version_not_the_last(model):
    model.script(OBSERVED, PLANNED, RIGHT, FAULTED, LESSON, WRONG, CLEAN, LESSON, WRONG)
    assert is_right(compile_agenda(PROSE, "reflexion"))
    assert "Too strict" in model.requests[5].prompt


def test_reflexion_survives_an_unusable_critique(model):
    model.script(OBSERVED, PLANNED, RIGHT, "Looks fine!")
    assert is_right(compile_agenda(PROSE, "reflexion"))


@pytest.mark.parametrize("approach", ["plan_and_act", "react", "reflexion"])
@pytest.mark.parametrize("reply", [OBSERVED | FAULTED | LESSON, "No."])
def test_a_hopeless_model_fails_within_the_budget(model, approach, reply):
    model.default = reply
    with pytest.raises(CompileFailed) as caught:
        compile_agenda(PROSE, approach)
    assert len(model.requests) <= (6 if approach == "plan_and_act" else 13)
    assert caught.value.as_dict()["problems"][0]["severity"] == "error"


@pytest.mark.parametrize("approach", ["plan_and_act", "react", "reflexion"])
def test_text_with_no_rule_in_it_is_refused(model, approach):
    model.default = CLEAN
    with pytest.raises(CompileFailed, match="No sentence gives a verdict"):
        compile_agenda("Lovely weather today.", approach)


def test_the_calls_share_a_short_opening_that_a_server_can_cache(model):
    model.script(OBSERVED, PLANNED, WRONG, RIGHT)
    compile_agenda(PROSE)
    assert len({request.prompt.partition("</agenda>")[0] for request in model.requests}) == 1
    assert max(len(request.prompt) - len(PROSE) for request in model.requests) < 5_000
