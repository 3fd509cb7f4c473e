import pytest

from formulas.models import Extraction
from tests.formulas.judging import asked, dataset_of, outcomes, run_of, seed_with

HOURS = {"name": "HOURS_SLEPT", "type": "float"}
LATE = {"name": "IS_LATE", "type": "bool"}
FIVE_HOURS = {"HOURS_SLEPT": 5, "evidence": [2]}


def judged(*fields):
    seed = seed_with(points="10", extract={"fields": list(fields)})
    return run_of(dataset_of(("ada", "Pain. Slept 5 hours.")), seed).verdicts.get()


def test_a_lone_field_is_asked_about_by_name_and_defined_after_the_question(model):
    question = "Does the document mention hours slept?"
    model.script({"first_question": question, "relevance": "Yes"} | FIVE_HOURS)
    assert judged(HOURS).label == "High Risk"

    [seen] = model.requests
    assert f"[2] Slept 5 hours.\n\n{question}\nIf so, also fill in:\nHOURS_SLEPT (" in asked(seen)
    assert seen.prompt.count("HOURS_SLEPT") == 1
    properties = seen.schema["properties"]
    assert list(properties) == ["first_question", "relevance", "HOURS_SLEPT", "evidence"]
    assert properties["first_question"]["enum"] == [question]
    assert properties["relevance"]["enum"] == ["Yes", "No"]


@pytest.mark.parametrize("fields", [[LATE], [HOURS, LATE]])
def test_other_fields_are_defined_before_the_document(model, fields):
    model.script({"topic_mentioned": "yes", "IS_LATE": False} | FIVE_HOURS)
    assert judged(*fields).label == "High Risk"

    [seen] = model.requests
    question = "Does the document mention any of the topics defined above?"
    assert asked(seen).endswith(f"[2] Slept 5 hours.\n\n{question}")
    name, schema = next(iter(seen.schema["properties"].items()))
    assert (name, schema["enum"]) == ("topic_mentioned", ["yes", "no"])
    assert "IS_LATE (true or false)\n" in seen.messages[0]["content"]
    assert 'Reply with "topic_mentioned"' in seen.prompt


@pytest.mark.parametrize("name", ["first_question", "RELEVANCE", "evidence"])
def test_a_field_may_take_the_name_of_one_of_the_replys_own_keys(model, name):
    own = {"first_question": "?", "relevance": "Yes", "evidence": [1]}
    model.script({key + "_" * (key == name.lower()): own[key] for key in own} | {name: 0})
    assert judged({"name": name, "type": "int"}).label == "High Risk"
    assert Extraction.objects.get().fields == {name: 0}


@pytest.mark.parametrize(
    ("guess", "calls"),
    [
        ("Yes, it does.", 3),
        ({"relevant": True, "hours": 5}, 3),
        ({"relevant": True, "HOURS_SLEPT": 5}, 2),
    ],
)
def test_a_server_that_ignores_schemas_is_shown_them_after_one_reply(model, settings, guess, calls):
    settings.HOLISTIC_LLM_CONCURRENCY = 1
    reply = {"relevance": "Yes", "HOURS_SLEPT": 5, "evidence": [1]}
    model.default = lambda seen: reply if '"evidence"' in seen.prompt else guess
    seed = seed_with(points="10", extract={"fields": [HOURS]})
    run = run_of(dataset_of(("ada", "Pain all night."), ("ben", "An ache woke me.")), seed)
    assert outcomes(run) == {"ada": "High Risk", "ben": "High Risk"}
    assert len(model.requests) == calls
    assert '"evidence"' in model.requests[-1].prompt


def test_a_server_that_keeps_to_the_schema_is_not_shown_it(model, settings):
    settings.HOLISTIC_LLM_CONCURRENCY = 1
    model.default = {"first_question": "?", "relevance": "Yes", "HOURS_SLEPT": 5, "evidence": [1]}
    seed = seed_with(points="10", extract={"fields": [HOURS]})
    run_of(dataset_of(("ada", "Pain all night."), ("ben", "An ache woke me.")), seed)
    assert ['"evidence"' in seen.prompt for seen in model.requests] == [False, False]


def test_a_seed_with_no_field_asks_about_its_name_and_keywords(model):
    model.script({"topic_mentioned": "yes", "evidence": [1]})
    seed = seed_with(
        points="10", task_name="Injuries", filter={"keywords": ["pain"]}, extract={"fields": []}
    )
    assert run_of(dataset_of(("ada", "Pain.")), seed).verdicts.get().label == "High Risk"
    assert "Topics: Injuries, pain" in model.requests[0].prompt


@pytest.mark.parametrize(
    "no", [{"relevance": "No"}, {"hours_slept_mentioned": " no "}, {"relevant": False}]
)
def test_the_fields_of_a_document_off_the_topic_count_for_nothing(model, no):
    model.script(no | FIVE_HOURS)
    verdict = judged(HOURS)
    assert (verdict.label, verdict.unread) == ("Low Risk", 0)


def test_an_answer_that_is_neither_yes_nor_no_leaves_the_document_unread(model):
    model.default = {"relevance": "perhaps"} | FIVE_HOURS
    assert judged(HOURS).status == "undecided"
