import pytest

from evaluation.seeds import PolicyCase, gives_a_sound_seed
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
