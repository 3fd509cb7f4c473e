import json

import pytest

from holistic.llm.written_calls import split_calls, without_names

NAMES = {"task_action", "list_commitments"}
ARGUMENTS = {"action": "create", "task_text": "Buy {blue} tape"}
GIVEN = json.dumps(ARGUMENTS)
CALL = json.dumps({"name": "task_action", "arguments": ARGUMENTS})
PYTHON = 'task_action(action="create", task_text="Buy {blue} tape")'


@pytest.mark.parametrize(
    "written",
    [
        f"<tool_call>\n{CALL}\n</tool_call>",
        f"<tool_call>{CALL}",
        f"<tool_call>[{CALL}]",
        f"<|tool_call|>[{CALL}]",
        f"[TOOL_CALLS][{CALL}]",
        f"[TOOL_CALLS]task_action[ARGS]{GIVEN}",
        f'<|python_tag|>{{"name": "task_action", "parameters": {GIVEN}}}',
        f"<function=task_action>{GIVEN}</function>",
        "<tool_call><function=task_action><parameter=action>\ncreate\n</parameter>"
        "<parameter=task_text>Buy {blue} tape</parameter></function></tool_call>",
        CALL,
        f"[{CALL}]",
        f"```json\n[{CALL}]\n```",
        f"```tool_code\nprint(default_api.{PYTHON})\n```",
        f"[{PYTHON}]",
        json.dumps({"tool_calls": [{"function": {"name": "task_action", "arguments": GIVEN}}]}),
        f'<tool_call>{CALL}</tool_call><tool_response>{{"ok": true}}</tool_response>',
    ],
)
def test_a_call_is_read_and_taken_out(written):
    text, calls, is_broken = split_calls(f"One moment.\n{written}", NAMES)
    assert (text, is_broken) == ("One moment.", False)
    assert [(c.name, json.loads(c.arguments)) for c in calls] == [("task_action", ARGUMENTS)]


def test_several_calls_keep_their_order():
    written = f'<tool_call>{CALL}</tool_call> and <tool_call>{{"name": "list_commitments"}}'
    found = split_calls(written, NAMES).calls
    assert [call.name for call in found] == ["task_action", "list_commitments"]


@pytest.mark.parametrize(
    "written",
    [
        "<tool_call>add the tape</tool_call>",
        f"<tool_call>{CALL[:50]}",
        f"```json\n[{CALL[:50]}",
        "{'name': 'task_action', 'arguments': {'action': 'list'}}",
        '<tool_call>task_action(action=open("x").read())</tool_call>',
    ],
)
def test_a_broken_call_is_taken_out(written):
    assert split_calls(f"One moment. {written}", NAMES) == ("One moment.", [], True)


@pytest.mark.parametrize(
    "text",
    [
        'Your file says {"name": "Ada", "parameters": 3}.',
        "Try this:\n```python\nprint(sum(steps))\n```",
        "Rest (if you can).\nBreathe(slowly)",
        "3 < 4, and [1, 2] is a list.",
    ],
)
def test_other_text_is_left_alone(text):
    assert split_calls(text, NAMES) == (text, [], False)


def test_a_sentence_that_names_a_tool_is_dropped():
    text = "Sure. Please use the 'task_action' tool.\n\nI respond fast!"
    assert without_names(text, {*NAMES, "respond"}) == "Sure.\n\nI respond fast!"
