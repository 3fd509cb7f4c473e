"""Some routes take a bare number as a Unix timestamp. One that is absurd is the caller's fault."""

from datetime import datetime

import pytest

from tests.support.plans import DAY

ABSURD = [-(10**30), -62_135_596_800, -62_135_596_800_000, 253_402_300_799_000, 10**30, 1e300]


def test_a_task_moves_to_a_timestamp(api, at):
    stamp = datetime.fromisoformat(f"{DAY}T06:15+01:00").timestamp()
    assert api.patch(at(6), {"starts_at": stamp}).json()["start_time"] == "06:15 AM"


def test_absurd_times_of_tasks_and_blocks_are_refused(api, plan, at):
    block = f"/api/time-blocks/{plan['time_blocks'][0]['id']}"
    new = {"title": "Tea", "analysis_id": plan["analysis_id"]}
    for number in [*ABSURD, 0, -1, 32_000_000_000_000, "NaN", "inf"]:
        for field in ("starts_at", "ends_at"):
            answers = [api.patch(path, {field: number}) for path in (at(6), block)]
            answers.append(api.post("/api/plan-items", new | {field: number}))
            assert [answer.status_code for answer in answers] == [400] * 3, (field, number)


@pytest.mark.parametrize("field", ["start", "end"])
def test_absurd_times_of_calendars_are_refused(api, ada, plan, field):
    feed, events = "/api/user/ada/routine.ics", "/api/user/ada/calendar/events"
    for number in [*ABSURD, "00010101", "99991231", "NaN", "inf"]:
        given = {"start": DAY, "end": DAY, field: number}
        answers = [api.get(events, given), api.post(events, given | {"summary": "Away"})]
        assert [answer.status_code for answer in answers] == [400, 400], number
    for number in [-(10**30), 10**30, 1e300, 1, "NaN", "inf"]:
        assert api.get(feed, {field: number}).status_code == 400, number


@pytest.mark.parametrize(
    ("start", "end", "events"),
    [(0, 86_400, 0), (0, 4_102_444_800, 15), (-62_135_596_800_000, 253_402_214_400_000, 15)],
)
def test_the_feed_lies_between_two_timestamps(api, plan, start, end, events):
    feed = api.get("/api/user/ada/routine.ics", {"start": start, "end": end})
    assert (feed.status_code, feed.text.count("BEGIN:VEVENT")) == (200, events)
