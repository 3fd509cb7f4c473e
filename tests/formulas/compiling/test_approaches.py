import pytest

from benchmarks.harness.replies import Http, Say
from formulas.compiling.approaches import compile_agenda
from formulas.compiling.model_session import CompileFailed
from holistic.llm.failures import ProviderError
from tests.formulas.compiling.tickets import AGENDA, FIELD, OBSERVED, PLANNED, SEED, compute, draft

pytestmark = pytest.mark.django_db

CLEAN, FAULTED, LESSON = {"issues": []}, {"issues": ["Too strict"]}, {"lessons": ["Copy numbers"]}
FINISH = {"action": "finish"}
FIRST_EDITS = [
    {"action": "set_keywords", "keywords": ["outage"], "task_name": "Account health"},
    {"action": "add_fields", "fields": [FIELD, {"name": "SPARE", "type": "bool"}]},
    {"action": "add_fields", "remove_fields": ["spare"]},
]


def asked(model):
    return [request.format["name"] for request in model.requests]


def test_plan_and_act_takes_three_calls_and_hands_each_result_on(each_wire):
    each_wire.script(OBSERVED, PLANNED, draft(assumptions=["Tickets count once."]))
    compiled = compile_agenda(AGENDA)
    assert (compiled.seed, compiled.problems) == (SEED, [])
    assert compiled.assumptions == ["Tickets count once."]
    assert asked(each_wire) == ["Observations", "Plan", "SeedDraft"]
    act = each_wire.requests[2].prompt
    assert all(
        part in act for part in (AGENDA, "ticket impact", "Add the points up", "BASE_POINTS")
    )


def test_a_rule_based_policy_in_prose(model):
    agenda = "Escalate an account that has had 2 or more outages. Any other is Routine."
    rules = [{"when": "N_OUTAGES >= 2", "then": "Escalate"}, {"when": "else", "then": "Routine"}]
    steps = [
        {"name": "N_OUTAGES", "op": "count", "where": "IMPACT = 'Outage'"},
        {"name": "VERDICT", "op": "case", "source": None, "rules": rules},
    ]
    kind = {"policy_type": "rule_based"}
    model.script(kind, kind, draft(compute=steps, output=["VERDICT"]))
    assert compile_agenda(agenda).seed["compute"][0] == steps[0]
    assert "BASE_POINTS" not in model.requests[2].prompt


def test_a_reply_in_the_stored_form_is_read(model):
    model.script(OBSERVED, PLANNED, SEED)
    assert compile_agenda(AGENDA).seed == SEED


def test_the_fix_loop_is_told_each_real_fault(model):
    model.script(OBSERVED, PLANNED, draft(points="WEIGHT"), draft(threshold=8), draft())
    compiled = compile_agenda(AGENDA)
    assert (compiled.seed, compiled.model_calls) == (SEED, 5)
    assert "compute[0].expr: 'WEIGHT' is not defined" in model.requests[3].prompt
    assert "error at compute[1]" in model.requests[4].prompt


def test_an_unusable_reply_uses_up_a_fix(model):
    model.script(Say("{", cut_off=True), OBSERVED, PLANNED)
    model.default = draft(threshold=8)
    with pytest.raises(CompileFailed):
        compile_agenda(AGENDA)
    assert asked(model) == ["Observations"] * 2 + ["Plan"] + ["SeedDraft"] * 3
    assert "cut off" in model.requests[1].prompt


def test_a_provider_that_refuses_is_not_asked_to_fix(model):
    model.default = Http(401)
    events = []
    with pytest.raises(ProviderError):
        compile_agenda(AGENDA, "react", record=events.append)
    assert [event.kind for event in events] == ["react"]


def test_react_sees_the_findings_and_cannot_finish_with_an_error(model):
    wrong, right = ({"action": "set_compute", "compute": compute(limit)} for limit in (8, 7))
    strategy = {"priority_keywords": ["down"]}
    search = {"action": "set_search_strategy", "search_strategy": strategy}
    model.script(*FIRST_EDITS, wrong, FINISH, "Hmm.", right, search, FINISH)
    compiled = compile_agenda(AGENDA, "react")
    assert (compiled.seed, compiled.model_calls) == (SEED | {"search_strategy": strategy}, 9)
    assert "error at compute[1]" in model.requests[4].prompt
    assert "finish (refused" in model.requests[5].prompt


def test_react_out_of_edits_goes_to_the_fix_loop(model):
    model.script(*[FINISH] * 10, draft())
    assert compile_agenda(AGENDA, "react").seed == SEED
    assert asked(model) == ["Edit"] * 10 + ["SeedDraft"]


def test_reflexion_repairs_a_wrong_draft_in_seven_calls(model):
    model.script(OBSERVED, PLANNED, draft(threshold=8), FAULTED, LESSON, draft(), CLEAN)
    compiled = compile_agenda(AGENDA, "reflexion")
    assert (compiled.seed, compiled.model_calls) == (SEED, 7)
    assert all(part in model.requests[5].prompt for part in ("Too strict", "Copy numbers"))


def test_reflexion_keeps_the_best_version_not_the_last(model):
    worse = [LESSON, draft(threshold=9), CLEAN, LESSON, draft(points="?"), CLEAN]
    model.script(OBSERVED, PLANNED, draft(), FAULTED, *worse)
    compiled = compile_agenda(AGENDA, "reflexion")
    assert (compiled.seed, compiled.model_calls) == (SEED, 10)


def test_reflexion_survives_an_unusable_critique(model):
    model.script(OBSERVED, PLANNED, draft(), "Looks fine!")
    assert compile_agenda(AGENDA, "reflexion").seed == SEED


@pytest.mark.parametrize(
    ("approach", "when_wrong", "when_unreadable"),
    [("plan_and_act", 6, 4), ("react", 13, 13), ("reflexion", 13, 4)],
)
def test_a_hopeless_model_fails_within_the_budget(model, approach, when_wrong, when_unreadable):
    wrong = OBSERVED | FAULTED | LESSON | FINISH | draft(threshold=8)
    for model.default, calls in ((wrong, when_wrong), ("No.", when_unreadable)):
        model.requests.clear()
        with pytest.raises(CompileFailed) as caught:
            compile_agenda(AGENDA, approach)
        assert len(model.requests) == calls
        assert caught.value.as_dict()["problems"][0]["severity"] == "error"


def test_a_where_as_json_text_and_a_default_in_place_of_else_are_read(model):
    score, verdict = compute()
    score["where"] = '{"IMPACT": ["Nuisance", "Outage"]}'
    verdict["default"] = verdict["rules"].pop()["then"]
    model.script(OBSERVED, PLANNED, draft(compute=[score, verdict]))
    assert compile_agenda(AGENDA).seed["compute"] == [
        SEED["compute"][0] | {"where": {"IMPACT": ["Nuisance", "Outage"]}},
        SEED["compute"][1],
    ]


def filled(schema, root, known):
    """A reply made from the schema alone, with the `known` parts where their keys occur."""
    if "$ref" in schema:
        return filled(root["$defs"][schema["$ref"].rpartition("/")[2]], root, known)
    if "anyOf" in schema:
        return filled(schema["anyOf"][0], root, known)
    if schema.get("type") == "object":
        parts = schema["properties"].items()
        return {key: known.get(key) or filled(part, root, known) for key, part in parts}
    blanks = {"array": [], "string": "", "number": 0, "boolean": False}
    return schema["enum"][0] if "enum" in schema else blanks[schema["type"]]


@pytest.mark.parametrize(
    ("approach", "calls"), [("plan_and_act", 3), ("react", 11), ("reflexion", 7)]
)
def test_a_model_that_fills_each_schema_mechanically_gets_there(model, approach, calls):
    def reply(seen):
        return filled(seen.format["schema"], seen.format["schema"], draft())

    model.default = reply
    compiled = compile_agenda(AGENDA, approach)
    assert (compiled.seed, compiled.model_calls) == (SEED, calls)


def test_the_prompts_leave_a_small_context_room_for_the_agenda_and_the_reply(model):
    model.script(OBSERVED, PLANNED, draft(threshold=8), draft())
    compile_agenda(AGENDA)
    assert max(len(request.prompt) - len(AGENDA) for request in model.requests) < 5_000
