import pytest

from formulas.models import Extraction
from tests.formulas.judging import asked, dataset_of, run_of, seed_with

HOURS = {"name": "HOURS_SLEPT", "type": "float"}
LATE = {"name": "IS_LATE", "type": "bool"}
FIVE_HOURS = {"HOURS_SLEPT": 5, "evidence": [2]}


def judged(*fields):
    seed = seed_with(points="10", extract={"fields": list(fields)})
    return run_of(dataset_of(("ada", "Pain. Slept 5 hours.")), seed).verdicts.get()


@pytest.mark.parametrize("fields", [[LATE], [HOURS], [HOURS, LATE]])
def test_the_fields_are_defined_before_the_document(model, fields):
    model.script({"topic_mentioned": "yes", "IS_LATE": False} | FIVE_HOURS)
    assert judged(*fields).label == "High Risk"

    [seen] = model.requests
    question = "Does the document mention any of the topics defined above?"
    assert asked(seen).endswith(f"[2] Slept 5 hours.\n\n{question}")
    name, schema = next(iter(seen.schema["properties"].items()))
    assert (name, schema["enum"]) == ("topic_mentioned", ["yes", "no"])
    defined = {
        "IS_LATE": "IS_LATE (true or false)\n",
        "HOURS_SLEPT": "HOURS_SLEPT (a number, or null)\n",
    }
    assert all(defined[field["name"]] in seen.messages[0]["content"] for field in fields)
    assert 'Reply with "topic_mentioned"' in seen.prompt


@pytest.mark.parametrize("name", ["TOPIC_MENTIONED", "evidence"])
def test_a_field_may_take_the_name_of_one_of_the_replys_own_keys(model, name):
    own = {"topic_mentioned": "yes", "evidence": [1]}
    model.script({key + "_" * (key == name.lower()): own[key] for key in own} | {name: 0})
    assert judged({"name": name, "type": "int"}).label == "High Risk"
    assert Extraction.objects.get().fields == {name: 0}


def test_a_seed_with_no_field_asks_about_its_name_and_keywords(model):
    model.script({"topic_mentioned": "yes", "evidence": [1]})
    seed = seed_with(
        points="10", task_name="Injuries", filter={"keywords": ["pain"]}, extract={"fields": []}
    )
    assert run_of(dataset_of(("ada", "Pain.")), seed).verdicts.get().label == "High Risk"
    assert "Topics: Injuries, pain" in model.requests[0].prompt


@pytest.mark.parametrize(
    "no", [{"topic_mentioned": "No"}, {"topic_mentioned": " no "}, {"relevant": False}]
)
def test_the_fields_of_a_document_off_the_topic_count_for_nothing(model, no):
    model.script(no | FIVE_HOURS)
    verdict = judged(HOURS)
    assert (verdict.label, verdict.unread) == ("Low Risk", 0)


def test_an_answer_that_is_neither_yes_nor_no_leaves_the_document_unread(model):
    model.default = {"topic_mentioned": "perhaps"} | FIVE_HOURS
    assert judged(HOURS).status == "undecided"
