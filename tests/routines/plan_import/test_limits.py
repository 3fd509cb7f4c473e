import json

import pytest

from holistic.errors import Invalid, TooLarge
from tests.routines.plan_import.read_state import read_days

TEA = "## Morning\n- Tea\n"


def read(text):
    return read_days(text).plans[0].plan


def nested(blocks=1, tasks=1):
    return json.dumps({"time_blocks": [{"name": "Morning", "tasks": ["Tea"] * tasks}] * blocks})


@pytest.mark.parametrize(
    ("make", "most", "cause"),
    [
        (lambda n: nested().ljust(n), 1 << 20, "1 MB"),
        (lambda n: TEA.ljust(n), 100_000, "100,000 characters"),
        (lambda n: TEA + "\n" * (n - 2), 3_000, "3,000 lines"),
        (lambda n: nested(blocks=n), 40, "400 blocks"),
        (lambda n: nested(tasks=n), 300, "3,000 tasks"),
        (lambda n: "## Morning\n" + "- Tea\n" * min(n, 301), 300, "301 tasks"),
    ],
)
def test_a_plan_is_read_at_each_limit_and_refused_past_it(make, most, cause):
    assert read(make(most)).blocks[0].tasks[0].title == "Tea"
    with pytest.raises(TooLarge, match=cause):
        read(make(10 * most))


@pytest.mark.django_db
def test_the_model_is_not_given_too_long_a_text(model):
    model.default = {"time_blocks": [{"block_name": "Day", "tasks": [{"title": "tea"}]}]}
    assert read("I drink tea.".ljust(30_000)).blocks[0].tasks[0].title == "tea"
    with pytest.raises(Invalid, match="at most 30,000 characters"):
        read("I drink tea.".ljust(90_000))
    assert len(model.requests) == 1
