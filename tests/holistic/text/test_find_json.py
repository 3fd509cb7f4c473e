import json

import pytest

from holistic.text.find_json import MOST_TRIES, BrokenJson, find_json, only_json_object

ANSWER = '{"facts": [{"value": "sesame"}]}'


@pytest.mark.parametrize(
    "text",
    [
        ANSWER,
        f"```json\n{ANSWER}\n```",
        f"[{ANSWER}]",
        f"{ANSWER}\nAgain: {ANSWER}",
        f'You asked for {{"facts": [...]}}, so here it is: {ANSWER}',
        f"I will fill in {{facts}}.\n{ANSWER}\nThat is all :-}}",
        f"A lone {{ opens it, so: {ANSWER}",
        f'With none I would send {{"facts": []}} or {{}}. But:\n```json\n{ANSWER}\n```',
        f'{{"facts": [...]}} is the form:\n{ANSWER}',
        '{ // one fact\n"facts": [{"value": "sesame",},],}',
    ],
)
def test_the_object_is_found_whatever_surrounds_it(text):
    assert json.loads(only_json_object(text)) == json.loads(ANSWER)


@pytest.mark.parametrize("source", ["{}", '{"a": "x,} // y"}', '{"a": "one\ntwo // three,]"}'])
def test_json_that_needs_no_repair_is_left_as_it_is(source):
    assert only_json_object(f'A 5" disc: {source}') == source


@pytest.mark.parametrize(
    "text",
    [
        "No JSON here.",
        f'{{"facts": []}} or {ANSWER}',
        f'{{"facts": []}} or rather {ANSWER[:-2]}',
        f'Here: {{"outer": oops, "inner": {ANSWER}',
        f'Here: {{"outer": oops, "inner": {ANSWER}}}',
        f"[{ANSWER}, {ANSWER}]",
        f'Here: {{"outer": oops, "inner":\n{ANSWER}',
        f'{{"facts": []}}\n{ANSWER}',
        'For example {"relevant": "no"}. Answer: {"relevant": yes}',
        """The format is {"relevant": "no"}. My answer: {'relevant': 'yes'}""",
        'Maybe {"relevant": "no"}? No.</think> Answer: {relevant: "yes"}',
        '{answer: {"relevant": "no"}, relevant: "yes"}',
    ],
)
def test_nothing_is_guessed_from_broken_json_or_from_several_objects(text):
    assert only_json_object(text) == ""


@pytest.mark.parametrize(
    ("text", "cause"),
    [('\n{"a": 1,\n"b"}', "broken at line 3"), ('{"a":' * 100_000, "nested too deeply")],
    ids=["broken", "deep"],
)
def test_broken_json_names_its_cause(text, cause):
    with pytest.raises(BrokenJson, match=cause):
        list(find_json(text))


def test_the_search_ends_after_a_fixed_number_of_tries():
    assert len(list(find_json('{"a": 1} ' * 10_000))) == MOST_TRIES
