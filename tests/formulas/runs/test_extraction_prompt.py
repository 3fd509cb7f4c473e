import pytest

from tests.formulas.judging import asked, dataset_of, run_of, seed_with

HOURS = {"name": "HOURS_SLEPT", "type": "float"}
LATE = {"name": "IS_LATE", "type": "bool"}


def judged(*fields):
    seed = seed_with(points="10", extract={"fields": list(fields)})
    return run_of(dataset_of(("ada", "Pain. Slept 5 hours.")), seed).verdicts.get()


@pytest.mark.parametrize(
    ("fields", "key", "topic"),
    [
        ([HOURS], "hours_slept_mentioned", "the hours slept"),
        ([LATE], "topic_mentioned", "any of the topics defined above"),
        ([HOURS, LATE], "topic_mentioned", "any of the topics defined above"),
    ],
)
def test_relevance_is_asked_after_the_document_and_answered_first(model, fields, key, topic):
    model.script({key: "yes", "HOURS_SLEPT": 5, "IS_LATE": False, "evidence": [2]})
    assert judged(*fields).label == "High Risk"

    [seen] = model.requests
    assert asked(seen).endswith(f"[2] Slept 5 hours.\n\nDoes the document mention {topic}?")
    name, schema = next(iter(seen.schema["properties"].items()))
    assert (name, schema["enum"]) == (key, ["yes", "no"])
    assert f'Reply with "{key}"' in seen.prompt


def test_a_seed_with_no_field_asks_about_its_name_and_keywords(model):
    model.script({"topic_mentioned": "yes", "evidence": [1]})
    seed = seed_with(
        points="10", task_name="Injuries", filter={"keywords": ["pain"]}, extract={"fields": []}
    )
    assert run_of(dataset_of(("ada", "Pain.")), seed).verdicts.get().label == "High Risk"
    assert "Topics: Injuries, pain" in model.requests[0].prompt


@pytest.mark.parametrize("no", [{"hours_slept_mentioned": " No "}, {"relevant": False}])
def test_the_fields_of_a_document_off_the_topic_count_for_nothing(model, no):
    model.script(no | {"HOURS_SLEPT": 5, "evidence": [2]})
    verdict = judged(HOURS)
    assert (verdict.label, verdict.unread) == ("Low Risk", 0)


def test_an_answer_that_is_neither_yes_nor_no_leaves_the_document_unread(model):
    model.default = {"hours_slept_mentioned": "perhaps", "HOURS_SLEPT": 5, "evidence": [2]}
    assert judged(HOURS).status == "undecided"
