import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.support.plans import DAY, coach, fetch, task


def plan_command(*arguments):
    out = StringIO()
    call_command("plan", "--user", "ada", "--date", DAY, *arguments, stdout=out)
    return out.getvalue()


def test_it_prints_a_models_text_as_text(api, model):
    model.script(coach(unwind=task("[red]Read[/]"), rest=task("Nap\x1b[2J")))
    printed = plan_command()
    assert "06:00 AM - 09:00 AM" in printed
    assert "[red]Read[/]" in printed
    assert "\x1b" not in printed


def test_json_is_the_apis_plan(api, tmp_path):
    slots = [{"time": f"{hour}:00", "energy_level": 80 if hour > 8 else 10} for hour in range(24)]
    (tmp_path / "t.json").write_text(json.dumps({"energy_timeline": slots}))
    plan = json.loads(plan_command("--json", "--timeline", tmp_path / "t.json"))
    assert plan == fetch(api)
    assert plan["energy_source"] == "timeline"


def test_bad_input_is_one_line(db):
    with pytest.raises(CommandError, match="archetype: Unknown archetype"):
        plan_command("--archetype", "Sloth")
