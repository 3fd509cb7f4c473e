from datetime import UTC, date, datetime, timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from holistic.accounts.actors import SYSTEM
from holistic.accounts.caseloads import change_standing
from holistic.accounts.practice_members import ensure_practice_member
from holistic.alerts.raising import resolve_alert
from holistic.staff.charts import LineChart
from routines.models import Plan, PlanItem, Programme
from routines.planning.generating import ensure_plan
from routines.programmes.editing import NewProgramme, add_programme
from routines.programmes.enrolling import enrol
from routines.progress.drop_off import find_drop_offs
from tests.support.admin_pages import staff
from tests.support.api import Api

MONDAY = date(2031, 3, 3)
ADA = "/api/user/ada"
WALK = uuid4()
STATUSES = {"C": "completed", "P": "partial", "S": "skipped", "-": ""}


def at(day, hour=12):
    """`day` counts from Monday."""
    return datetime(2031, 3, 3, tzinfo=UTC) + timedelta(days=day, hours=hour)


def live(member, days, commitment_id=WALK):
    """A daily walk from Monday, checked in at 18:00 as its letter says. A space has no plan."""
    for number, letter in enumerate(days):
        if letter != " ":
            plan = Plan.objects.create(member=member, date=MONDAY + timedelta(number))
            PlanItem.objects.create(
                plan=plan,
                block=plan.blocks.create(block_order=1),
                task_order_in_block=1,
                task_title="Walk",
                commitment_id=commitment_id,
                check_in_status=STATUSES[letter],
                check_in_rating={"C": 4, "P": 2}.get(letter),
                checked_in_at=None if letter == "-" else at(number, 18),
            )


def counts(tally):
    return [tally[name] for name in ("planned", "due", "completed", "partial", "skipped")]


def test_what_lies_ahead_is_planned_but_not_missed(api, ada, bob, time_machine):
    time_machine.move_to(at(8))
    live(ada, "CCCS-CPC--")
    live(bob, "CC")
    api.post(f"{ADA}/sleep", {"start": "2031-03-03T23:00", "end": "2031-03-04T06:30"})
    found = Api(member=ada).get(f"{ADA}/progress?start=2031-03-03&end=2031-03-16").json()
    assert (counts(found), found["adherence"], found["rating"]) == ([10, 8, 5, 1, 1], 0.625, 3.7)
    assert [counts(week) for week in found["weeks"]] == [[7, 7, 4, 1, 1], [3, 1, 1, 0, 0]]
    assert [day["sleep_minutes"] for day in found["days"]] == [None, 450, *[None] * 12]
    [walk] = found["commitments"]
    assert (walk["title"], walk["streak"], found["streak"]) == ("Walk", 3, 3)

    time_machine.move_to(at(9))
    later = api.get(f"{ADA}/progress").json()
    assert (later["streak"], later["longest_streak"], len(later["days"])) == (0, 3, 28)
    for query in ("start=2031-03-05&end=2031-03-04", "start=2020-01-01", "end=soon"):
        assert api.get(f"{ADA}/progress?{query}").status_code == 400


def test_a_day_with_no_plan_ends_a_streak_if_the_commitment_was_due(api, ada, time_machine):
    time_machine.move_to(at(7))
    walk = ada.commitments.create(title="Walk", minutes=15, rrule="FREQ=WEEKLY;BYDAY=MO,TU,WE,FR")
    live(ada, "CC  C", walk.pk)
    assert api.get(f"{ADA}/progress").json()["commitments"][0]["streak"] == 1
    time_machine.move_to(at(8))
    assert api.get(f"{ADA}/progress").json()["commitments"][0]["streak"] == 0


def test_a_task_that_was_imported_after_its_day_is_planned_but_not_missed(api, ada, time_machine):
    time_machine.move_to(at(5))
    live(ada, "C--", None)
    PlanItem.objects.update(origin="import")
    assert counts(api.get(f"{ADA}/progress").json()) == [3, 1, 1, 0, 0]


def test_a_night_workers_small_hours_belong_to_the_day_before(api, ada, time_machine):
    time_machine.move_to(at(2, hour=2))
    api.patch(f"{ADA}/routine/profile", {"wake_time": "16:00", "bed_time": "08:00"})
    live(ada, "C-")
    mood = api.post(f"{ADA}/measurements", {"kind": "Mood", "value": 3}).json()
    found = api.get(f"{ADA}/progress").json()
    assert (mood["date"], found["end"]) == ("2031-03-04", "2031-03-04")
    assert (found["due"], found["streak"]) == (1, 1)


def test_one_chart_has_one_unit(api, ada, bob):
    ids = [
        api.post(
            f"{ADA}/measurements",
            {"kind": "weight", "value": value, "unit": unit, "at": f"2031-03-0{day}"},
        ).json()["id"]
        for day, value, unit in [(3, 180, "lbs"), (4, 31, "%"), (5, 8, "kg")]
    ]
    assert api.patch(f"/api/measurements/{ids[2]}", {"value": 80}).json()["date"] == "2031-03-05"
    assert Api(member=bob).delete(f"/api/measurements/{ids[0]}").status_code == 404
    series = api.get(f"{ADA}/progress?start=2031-03-03&end=2031-03-09").json()["measurements"]
    assert {s["unit"]: ([v["value"] for v in s["values"]], s["change"]) for s in series} == {
        "kg": ([81.65, 80], -1.65),
        "%": ([31], None),
    }
    assert api.get(f"{ADA}/measurements?end=2031-03-03").json()["results"][0]["unit"] == "lbs"
    for value in (-1, True, "NaN", 1e12, None):
        body = {"kind": "weight", "value": value, "unit": "kg"}
        assert list(api.post(f"{ADA}/measurements", body).json()["errors"]) == ["value"]
    assert api.patch(f"/api/measurements/{ids[2]}", {"kind": None}).status_code == 400


@pytest.mark.parametrize("values", [[0], [80, 80], [79.9, 82.4], [-3, 12_000], [0.001, 0.002]])
def test_a_line_stays_inside_its_chart(values):
    chart = LineChart("A", [(MONDAY, value) for value in values], MONDAY, MONDAY)
    assert all(0 <= point["y"] <= 128 for point in chart.points())
    assert len({label for _, label in chart.grid()}) == 5


def first_alert(member, days):
    """The first of these days at whose 20:00 they have one."""
    for day in days:
        find_drop_offs(at(day, 20))
        if member.alerts.open().filter(kind="drop_off").exists():
            return day
    return None


@pytest.mark.parametrize(
    ("days", "alerted"),
    [("CCSCC", 3), ("CCCCC  CCCCC", 5), ("C      C      C", 11), ("CC", 8), ("-----", None)],
)
def test_silence_is_judged_by_their_own_habit(ada, days, alerted):
    live(ada, days)
    last = len(days) - 1
    assert first_alert(ada, range(last + 1, last + 13)) == (alerted and last + alerted)


def test_it_is_raised_once_and_cleared_by_a_check_in(api, ada, time_machine):
    live(ada, "CCCC")
    assert first_alert(ada, [7]) == 7
    alert = ada.alerts.get()
    assert (
        alert.summary == "They have not checked in since Thu 6 Mar. They usually do so every day."
    )
    resolve_alert(actor=SYSTEM, alert=alert)
    assert first_alert(ada, [8, 9]) is None

    for day in (10, 30):
        time_machine.move_to(at(day))
        task = ensure_plan(member=ada, day=at(day).date(), now=at(day, 0)).tasks.first()
        api.post(f"/api/plan-items/{task.pk}/check-in", {"status": "skipped"})
        assert not ada.alerts.open().exists()
        assert first_alert(ada, [day + 1, day + 12]) == day + 12


def test_nobody_who_is_paused_practising_or_long_gone_raises_one(ada, bob, time_machine):
    practice = ensure_practice_member(1)
    for member in (ada, bob, practice):
        live(member, "CCCC")
    assert first_alert(bob, [30]) is None
    change_standing(actor=SYSTEM, member=ada, is_active=False)
    assert (first_alert(ada, [7]), first_alert(practice, [7])) == (None, None)
    change_standing(actor=SYSTEM, member=bob, is_active=False)
    assert first_alert(bob, [8]) is None

    time_machine.move_to(at(9))
    change_standing(actor=SYSTEM, member=ada, is_active=True)
    assert first_alert(ada, range(9, 14)) == 12


def test_a_programme_shows_who_never_began(api, ada, bob, time_machine, client):
    time_machine.move_to(at(0))
    new = NewProgramme(name="Walking", weeks=2, commitments=[{"title": "Walk"}])
    programme = add_programme(new=new, now=timezone.now())
    enrol(actor=SYSTEM, programme=programme, user_ids=["ada", "bob"], start=MONDAY, now=at(0))
    live(bob, "CCSCCCCC-", bob.commitments.get().pk)
    assert first_alert(ada, range(9)) == 4
    assert "since their programme began, on Mon 3 Mar. None of its days" in ada.alerts.get().summary

    time_machine.move_to(at(8))
    rows = api.get(f"/api/programmes/{Programme.objects.get().pk}/progress").json()["results"]
    assert {r["user_id"]: (r["has_dropped_off"], list(map(counts, r["weeks"]))) for r in rows} == {
        "ada": (True, [[0] * 5] * 2),
        "bob": (False, [[7, 7, 6, 0, 1], [2, 1, 1, 0, 0]]),
    }
    assert {row["user_id"]: row["days_unplanned"] for row in rows} == {"ada": 8, "bob": 0}
    client.force_login(staff("Coach"))
    summary = client.get(f"/admin/accounts/member/{bob.pk}/summary/2031-03-05/").text
    assert "Walking: week 1 of 2" in summary
    assert (summary.count(">✓<"), summary.count(">✕<")) == (6, 1)
