"""Plans for tests: a scripted coach, and short ways to ask for and read a day."""

from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise

from benchmarks.harness.workload import plan_reply

DAY = "2099-01-12"
KEYS = ["morning_block", "peak_energy_block", "mid_day_slump", "evening_routine", "wind_down"]


def task(title, description="Do it calmly."):
    return {"title": title, "description": description}


def coach(**slots):
    """A model that reads the schema. It answers well, but for the slots and blocks given here."""
    return partial(plan_reply, **slots)


def generate_job(api, user="ada", **body):
    return api.job(f"/api/user/{user}/routine/generate", {"date": DAY, **body})


def generate(api, user="ada", **body):
    job = generate_job(api, user, **body)
    assert job["status"] == "succeeded", job["error"]
    return job["result"]


def fetch(api, user="ada", day=DAY):
    return api.get(f"/api/user/{user}/routine/{day}").json()


def tasks_of(plan):
    return [each for part in plan["time_blocks"] for each in part["tasks"]]


def titles(part):
    return [each["title"] for each in (part["tasks"] if "tasks" in part else tasks_of(part))]


def times(part):
    return f"{part['start_time']} - {part['end_time']}"


def assert_sound(plan, busy=()):
    """Blocks touch in order, and tasks lie in their block, in order, outside busy time."""
    blocks = [_span(part) for part in plan["time_blocks"]]
    assert all(end - start >= timedelta(minutes=45) for start, end in blocks)
    assert all(first[1] == second[0] for first, second in pairwise(blocks))
    for part, (cursor, block_end) in zip(plan["time_blocks"], blocks, strict=True):
        for each in part["tasks"]:
            start, end = _span(each)
            assert cursor <= start < end <= block_end
            assert end - start == timedelta(minutes=each["minutes"]) >= timedelta(minutes=5)
            assert not any(start < last and first < end for first, last in busy)
            cursor = end


def _span(part):
    return datetime.fromisoformat(part["starts_at"]), datetime.fromisoformat(part["ends_at"])
