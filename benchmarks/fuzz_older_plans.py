"""Mangles made-up plans in each layout. Each must be refused, or give a plan that can be stored.

python -m benchmarks.fuzz_older_plans [EXAMPLES]
"""

import json
import runpy
from contextlib import suppress
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

from hypothesis import strategies as st

from benchmarks.fuzz_texts import fuzz, mangled
from holistic.errors import Invalid, TooLarge
from holistic.text.sanitize import UNSTORABLE
from routines.plan_import.choose_date import other_days_warning, written_day
from routines.plan_import.formats import read_plan
from routines.plan_import.normalize import LONGEST_BLOCK_NAME, settle
from routines.plan_import.parsed_plan import Unreadable
from routines.plans.state import MAX_TITLE

_DAY = date(2027, 3, 28)
_SAMPLES = Path(__file__).parents[1] / "tests/routines/plan_import/test_shapes.py"
_TASK = {"title": "Tea (10 min)", "start_time": "7:00", "task_type": "food", "priority": "high"}
_BLOCK = {"block_name": "Morning", "time_range": "7-9 AM", "purpose": "Wake", "tasks": [_TASK]}
_DAYS = [{"date": day, "time_blocks": [_BLOCK]} for day in ("2027-03-27", str(_DAY))]
_PLANS = [text for _, text in runpy.run_path(str(_SAMPLES))["SHAPES"].values()]
_PLANS.append(json.dumps({"archetype": "Peak Performer", "days": _DAYS}, indent=1))
_PLANS += [
    f"{first}\n## Morning\n- 7:00 Tea\n{second}\n## Morning\n- 7:00 Run"
    for first, second in [
        ("# Saturday 27th March 2027", "# Sun 28/03"),
        ("## Date\n27.03.27", "Here is your plan for March 28, 2027."),
    ]
]
_ODD = r"""0 -1 1e999 999999999 0:00 24:00 12:60 23:59 7 7- -9 am PM noon midnight to until min
hours 1.5h ** * _ | |-| ``` ` # ( ) [ ] { } " ' \ : , // > < - 1. --- Tasks: Time: Duration:
Morning Night tasks time_blocks null [] {} {"a": <think> \ud800 \u0000 &#0; İ ß ² ٣:٣٣ 破 ![]()"""
_MARKS = [
    "\u2013",
    " ",
    "\t",
    "\r",
    "\x0c",
    "\u2028",
    "\xa0",
    "\x1b[1m",
    "> ",
    "- ",
    " - ",
    "7:00 ",
    "a ",
]
_KEYS = """time_blocks plan_items tasks task title name time start end duration block id date days
morning monday tuesday description 7:00"""
_VALUES: list[Any] = [None, True, 0, -1, 2, 10**30, 1e300, "", " ", "\ud800", "\0"]
_VALUES += [[], {}, [[]], [{}], [None]]
_VALUES += ["7:00", "24:00", "11 PM - 1 AM", "block 99", "x" * 300, _TASK, [_BLOCK], *_PLANS[:2]]


def _reshaped(value: Any, draw: st.DrawFn) -> Any:
    """With one part replaced or renamed. Mangled text is seldom JSON, and this always is."""
    if not (value and isinstance(value, dict | list)) or draw(st.integers(0, 7)) == 7:
        return draw(st.sampled_from([*_VALUES, [value], {"tasks": value}]))
    if isinstance(value, list):
        at = draw(st.integers(0, len(value) - 1))
        return [*value[:at], _reshaped(value[at], draw), *value[at + 1 :]]
    key = draw(st.sampled_from(list(value)))
    if draw(st.integers(0, 3)) < 3:
        return value | {key: _reshaped(value[key], draw)}
    others = {name: inner for name, inner in value.items() if name != key}
    return others | {draw(st.sampled_from(_KEYS.split())): value[key]}


@st.composite
def _json_plans(draw: st.DrawFn) -> str:
    plan = json.loads(draw(st.sampled_from([text for text in _PLANS if text.startswith("{")])))
    for _ in range(draw(st.integers(1, 4))):
        plan = _reshaped(plan, draw)
    return json.dumps(plan)


def plans(repeats: tuple[int, ...] = (1,)) -> st.SearchStrategy[str]:
    return mangled(_PLANS, [*_ODD.split(), *_MARKS], repeats=repeats) | _json_plans()


def read_and_check(text: str) -> None:
    try:
        plan = settle(read_plan(text, _DAY))
    except (Unreadable, TooLarge):
        return
    assert not UNSTORABLE.search(json.dumps(asdict(plan), ensure_ascii=False))
    other_days_warning(plan.dates, _DAY)
    with suppress(Invalid):
        written_day(plan.dates, _DAY)
    tasks = [task for block in plan.blocks for task in block.tasks]
    assert tasks
    assert all(0 < len(block.name) <= LONGEST_BLOCK_NAME for block in plan.blocks)
    assert all(0 < len(task.title) <= MAX_TITLE for task in tasks)
    spans = [block.times for block in plan.blocks] + [task.times for task in tasks]
    assert all(0 <= start < end for start, end in filter(None, spans))


if __name__ == "__main__":
    tried = fuzz(read_and_check, plans(repeats=(1,) * 60 + (3, 30, 30_000)), usually=5_000)
    print(f"{tried:,} plans: no crash, no hang, and no plan that can't be stored")
