import json
from pathlib import Path

import pytest

from evaluation.seeds import PolicyCase, gives_a_sound_seed, policy_cases
from tests.formulas.compiling.tickets import OBSERVED, PLANNED, PROSE, RIGHT, WRONG

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("reply", "right", "last_line"),
    [(RIGHT, "Escalate", "Warning"), (RIGHT, "Routine", "Differs"), (WRONG, "Escalate", "Refused")],
)
def test_a_seed_is_sound_only_if_it_gives_every_right_verdict(model, reply, right, last_line):
    cases = [["Routine", "down"], [right, "down", "small 400"]]
    policy = PolicyCase(agenda=PROSE, facts={"down": "outage", "small": "nuisance"}, cases=cases)
    model.script(OBSERVED, PLANNED)
    model.default = reply
    outcome = gives_a_sound_seed(policy)
    assert outcome.lines[-1].startswith(last_line)
    assert outcome.passed == (last_line == "Warning")


RECORDED = json.loads(Path(__file__).with_name("recorded_seeds.json").read_text())


@pytest.mark.parametrize("run", RECORDED, ids=lambda run: f"{run['model']}-{run['policy']}")
def test_a_small_models_real_replies_give_a_sound_seed_or_none(model, run):
    model.script(*run["replies"])
    model.default = run["replies"][-1]
    outcome = gives_a_sound_seed(policy_cases()[run["policy"]])
    assert outcome.passed == run["is_sound"]
    assert not any(line.startswith("Differs") for line in outcome.lines)
