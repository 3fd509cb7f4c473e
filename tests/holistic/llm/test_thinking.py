import pytest

from holistic.llm.thinking import without_thinking

ANSWER = '{"text": "Walk."}'


@pytest.mark.parametrize(
    "text",
    [
        " <think>Hmm.</think>Walk.",
        "<thought>Hmm.</thought>Walk.",
        "<Reasoning>Hmm.</Reasoning>\nWalk.",
        "[THINK]Hmm.[/THINK]Walk.",
        "Hmm.\n</think>\nWalk.",
        "Hmm.</think>Walk.",
        "Hmm.</thinking> Walk.",
        "Hmm.</think>Or not.</think>Walk.",
        'Maybe {"text": "Run."}?</think>Walk.',
        "<think>One.</think><think>Two.</think>Walk.",
        "Walk.<think>Was that right?</think>",
        "<think>Hmm.</think><response>Walk.</response>",
        "<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant<|channel|>final<|message|>Walk.",
    ],
)
def test_thinking_is_left_out(text):
    assert without_thinking(text) == "Walk."


@pytest.mark.parametrize("text", ["<think>Cut off", "Hmm.</think>", f"<think>{ANSWER}</think>"])
def test_thinking_alone_is_no_answer(text):
    assert without_thinking(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        f"{ANSWER}\n</think>\n",
        f"Here it is: {ANSWER}</think>",
        f"```json\n{ANSWER}\n```\n</think>\nI hope that helps.",
        f'{{"text": "A draft."}}</think>{ANSWER}',
        f'Start with {{"text": and go on.</think>{ANSWER}',
    ],
)
def test_json_is_found_on_either_side_of_a_lone_closing_tag(text):
    assert without_thinking(text) == ANSWER


@pytest.mark.parametrize(
    "text",
    ['{"text": "It ends with </think>\n", "more": "<think>"}', "Write `<think>` or `</think>`."],
)
def test_a_tag_that_is_quoted_stays(text):
    assert without_thinking(text) == text
