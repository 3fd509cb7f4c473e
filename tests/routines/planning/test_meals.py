import re

from tests.support.plans import generate, reply


def test_the_prompt_puts_each_meal_in_one_block(api, model):
    model.script(reply())
    generate(api)
    asked = re.findall(r"^- (\w+):.* Include (\w+)\.$", model.requests[0].prompt, re.MULTILINE)
    assert asked == [
        ("morning_block", "breakfast"),
        ("mid_day_slump", "lunch"),
        ("wind_down", "dinner"),
    ]
