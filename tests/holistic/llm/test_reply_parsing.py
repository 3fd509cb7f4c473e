import pytest

from holistic.llm.reply_parsing import without_thinking


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (" <think>Hmm.</think>Walk.", "Walk."),
        ("<thought>Hmm.</thought>Walk.", "Walk."),
        ("Hmm.\n</think>\nWalk.", "Walk."),
        ("<think>Cut off while thinking", ""),
        ('{"text": "It ends with </think>\\n"}', '{"text": "It ends with </think>\\n"}'),
    ],
)
def test_thinking_is_left_out(text, left):
    assert without_thinking(text) == left
