import pytest

from formulas.models import Extraction
from tests.formulas.judging import asked, dataset_of, outcomes, reader, run_of, seed_with

HOURS = {"name": "HOURS_SLEPT", "type": "float"}
LATE = {"name": "IS_LATE", "type": "bool"}
FIVE_HOURS = {"HOURS_SLEPT": 5, "evidence": [2]}


def judged(*fields):
    seed = seed_with(points="10", extract={"fields": list(fields)})
    return run_of(dataset_of(("ada", "Pain. Slept 5 hours.")), seed).verdicts.get()


@pytest.mark.parametrize(
    ("fields", "topic"),
    [
        ([HOURS], "hours slept"),
        ([LATE], "any of the topics below"),
        ([HOURS, LATE], "any of the topics below"),
    ],
)
def test_relevance_is_asked_after_the_document_and_answered_before_the_fields(model, fields, topic):
    question = f"Does the document mention {topic}?"
    model.script(
        {"opening_question": question, "opening_answer": "Yes", "IS_LATE": False} | FIVE_HOURS
    )
    verdict = judged(*fields)
    assert verdict.label == "High Risk"

    [seen] = model.requests
    names = [field["name"] for field in fields]
    assert f"[2] Slept 5 hours.\n\n{question}\nIf so, also fill in:\n{names[0]} (" in asked(seen)
    properties = seen.schema["properties"]
    assert list(properties) == ["opening_question", "opening_answer", *names, "evidence"]
    assert properties["opening_question"]["enum"] == [question]
    assert properties["opening_answer"]["enum"] == ["Yes", "No"]


def test_fields_may_take_the_names_of_the_replys_own_keys(model):
    row = {"opening_question": 7, "OPENING_ANSWER": 0}
    model.script(row | {"opening_question_": "?", "opening_answer_": "Yes", "evidence": [1]})
    assert judged(*({"name": name, "type": "int"} for name in row)).label == "High Risk"
    assert Extraction.objects.get().fields == row


def test_a_server_that_ignores_schemas_is_shown_them_after_one_reply(model, settings):
    settings.HOLISTIC_LLM_CONCURRENCY = 1
    model.default = lambda seen: reader(seen) if '"evidence"' in seen.prompt else "Yes, it does."
    run = run_of(dataset_of(("ada", "Severe pain."), ("ben", "Mild pain."), ("cy", "Pain? No.")))
    assert outcomes(run) == {"ada": "High Risk", "ben": "Low Risk", "cy": "Low Risk"}
    assert len(model.requests) == 4


def test_a_seed_with_no_field_asks_about_its_name_and_keywords(model):
    model.script({"opening_answer": "Yes", "evidence": [1]})
    seed = seed_with(
        points="10", task_name="Injuries", filter={"keywords": ["pain"]}, extract={"fields": []}
    )
    assert run_of(dataset_of(("ada", "Pain.")), seed).verdicts.get().label == "High Risk"
    assert "Topics: Injuries, pain" in model.requests[0].prompt


@pytest.mark.parametrize(
    "no", [{"opening_answer": "No"}, {"hours_slept_mentioned": " no "}, {"relevant": False}]
)
def test_the_fields_of_a_document_off_the_topic_count_for_nothing(model, no):
    model.script(no | FIVE_HOURS)
    verdict = judged(HOURS)
    assert (verdict.label, verdict.unread) == ("Low Risk", 0)


def test_an_answer_that_is_neither_yes_nor_no_leaves_the_document_unread(model):
    model.default = {"opening_answer": "perhaps"} | FIVE_HOURS
    assert judged(HOURS).status == "undecided"
