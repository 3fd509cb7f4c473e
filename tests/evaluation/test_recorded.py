"""Replays what Granite 3.3 2B and SmolLM3 3B wrote in `holistic eval`, right or wrong."""

import json
from datetime import datetime
from pathlib import Path

import pytest
import time_machine

from evaluation.chat import chat_cases, stores_the_right_thing

CASES = {tuple(case.say): case for case in chat_cases("chat_cases.toml")}
RECORDED = [
    pytest.param(chat, id=f"{path.stem}-{number}")
    for path in sorted((Path(__file__).parent / "recorded").glob("*.json"))
    for number, chat in enumerate(json.loads(path.read_text(encoding="utf-8")))
]


@pytest.mark.django_db
@pytest.mark.parametrize("chat", RECORDED)
def test_real_replies_come_to_the_same_end(model, schema_mode, no_embeddings, chat):
    model.script(*chat["replies"])
    with time_machine.travel(datetime.fromisoformat(chat["at"])):
        outcome = stores_the_right_thing(CASES[tuple(chat["say"])])
    assert (outcome.passed, outcome.false_claims) == (chat["passed"], 0)
    assert len(model.requests) == len(chat["replies"])
    assert not any("{" in line for line in outcome.lines)
