import re
from datetime import UTC, date, datetime, timedelta

import pytest
from django.utils import timezone

from holistic.accounts.models import Member
from holistic.jobs.models import Job
from routines.models import Enrolment, Programme
from routines.planning.generating import ensure_plan
from routines.programmes import enrolling
from tests.support.admin_pages import staff
from tests.support.api import Api, run_jobs

START = date(2031, 3, 3)
WALK = {"title": "Walk", "task_type": "exercise"}
STEPS = [{**WALK, "minutes": 15, "last_week": 2}, {**WALK, "minutes": 25, "first_week": 3}]
RUN = {"title": "Run", "task_type": "exercise"}
READ = {"title": "Read", "task_type": "focus"}


@pytest.fixture(autouse=True)
def on_day(time_machine, no_embeddings):
    """Early on a day of the programme, counted from 1."""

    def move(number):
        time_machine.move_to(datetime(2031, 3, 3, 5, 5, tzinfo=UTC) + timedelta(number - 1))

    move(1)
    return move


def write(api, steps=STEPS, user_ids=("ada",), start=START):
    made = api.post("/api/programmes", {"name": "Walking", "weeks": 6, "commitments": steps})
    assert made.status_code == 201, made.content
    path = f"/api/programmes/{made.json()['id']}"
    if user_ids:
        enrolled = api.post(f"{path}/enrolments", {"user_ids": user_ids, "start": start})
        assert enrolled.status_code == 201, enrolled.content
    return path


def edit(api, path, **changes):
    response = api.patch(path, changes)
    assert response.status_code == 200, response.content


def days(commitment):
    return [(day - START).days + 1 for day in (commitment.start, commitment.end)]


def held(member, *fields):
    """Each commitment's title, minutes, and first and last day of the programme."""
    return sorted(
        (c.title, c.minutes, *days(c), *(str(getattr(c, name)) for name in fields))
        for c in member.commitments.all()
    )


def constrain(api, value, key="injury"):
    fact = {"category": "constraint", "key": key, "value": value}
    return api.post("/api/user/ada/facts", fact).json()["id"]


def reasons():
    return [(each["title"], each["reason"]) for each in Enrolment.objects.get().held_back]


def is_alerted(member):
    return member.alerts.open().filter(source="enrolment").exists()


def test_an_enrolment_is_their_own_commitments_in_their_plans_once(api, ada, model):
    plan = ensure_plan(member=ada, day=START, now=timezone.now())
    path = write(api)
    again = api.post(f"{path}/enrolments", {"user_ids": ["ada", "ada"], "start": "2031-03-10"})
    run_jobs()
    assert again.json() == {"enrolled": 0, "already_enrolled": 1, "held_back": 0}
    assert held(ada) == [("Walk", 15, 1, 14), ("Walk", 25, 15, 42)]
    assert plan.tasks.get(origin="commitment").estimated_duration_minutes == 15
    assert model.requests == []


def test_an_edit_changes_the_future_only(api, ada, on_day):
    path = write(api)
    first = ensure_plan(member=ada, day=START, now=timezone.now())
    on_day(18)
    today = ensure_plan(member=ada, day=START + timedelta(17), now=timezone.now())
    edit(api, path, weeks=8, commitments=[STEPS[0] | {"minutes": 5}, STEPS[1] | {"minutes": 30}])
    run_jobs()
    assert held(ada) == [("Walk", 15, 1, 14), ("Walk", 25, 15, 17), ("Walk", 30, 18, 56)]
    walks = [plan.tasks.get(origin="commitment") for plan in (first, today)]
    assert [walk.estimated_duration_minutes for walk in walks] == [15, 30]

    edit(api, path, commitments=[READ])
    assert held(ada) == [("Read", 15, 18, 56), ("Walk", 15, 1, 14), ("Walk", 25, 15, 17)]


def test_an_edit_keeps_what_the_member_changed_or_deleted(api, ada):
    path, phone = write(api, [WALK, READ, RUN]), Api(member=ada)
    own = {each.title: f"/api/commitments/{each.pk}" for each in ada.commitments.all()}
    phone.patch(own["Walk"], {"at": "18:00"})
    phone.patch(own["Run"], {"earliest": "07:00", "latest": "07:20"})
    phone.delete(own["Read"])
    for minutes in (30, 40):
        steps = [RUN, READ, WALK | {"anchor": "lunch"}]
        edit(api, path, commitments=[step | {"minutes": minutes} for step in steps])
    assert held(ada, "at") == [("Run", 15, 1, 42, "None"), ("Walk", 40, 1, 42, "18:00:00")]

    steps = api.get(path).json()["commitments"]
    edit(api, path, commitments=[step | {"title": f"{step['title']}!"} for step in steps])
    assert held(ada, "at")[-1] == ("Walk!", 40, 1, 42, "18:00:00")
    assert ada.commitments.count() == 2


def test_every_other_day_keeps_its_days_through_an_edit(api, ada, on_day):
    step = WALK | {"rrule": "FREQ=DAILY;INTERVAL=2"}
    path = write(api, [step])
    on_day(4)
    edit(api, path, name="Renamed", commitments=[step, READ])
    edit(api, path, commitments=[step | {"minutes": 20}])
    assert held(ada) == [("Walk", 15, 1, 3), ("Walk", 20, 5, 42)]


def test_a_limit_holds_a_step_back_for_as_long_as_it_lasts(api, ada, on_day):
    write(api, [RUN, READ])
    Api(member=ada).patch(f"/api/commitments/{ada.commitments.get(title='Run').pk}", {"minutes": 9})
    on_day(5)
    plan = ensure_plan(member=ada, day=START + timedelta(5), now=timezone.now())
    fact = constrain(api, "bad knee")
    run_jobs()
    assert [task.task_title for task in plan.tasks.filter(origin="commitment")] == ["Read"]
    assert ada.alerts.open().count() == 1
    assert held(ada) == [("Read", 15, 1, 42), ("Run", 9, 1, 4)]
    assert (reasons(), is_alerted(ada)) == ([("Run", "breaks_limits")], True)

    on_day(9)
    api.put(f"/api/constraints/{fact}/limits", {})
    assert held(ada) == [("Read", 15, 1, 42), ("Run", 9, 1, 4), ("Run", 9, 9, 42)]
    assert (reasons(), is_alerted(ada)) == ([], False)


@pytest.mark.parametrize(
    ("key", "value", "step", "reason"),
    [
        ("allergy", "peanuts", {"title": "Eat peanut butter"}, "breaks_limits"),
        ("allergy", "peanuts", {"title": "Eat a Blorf"}, "unknown_food"),
        ("condition", "Zorblax syndrome", WALK, "needs_review"),
        ("injury", "bad knee", RUN | {"title": "Blorfing"}, "unknown_exercise"),
    ],
)
def test_what_is_unsafe_or_unsure_is_never_given(api, ada, on_day, key, value, step, reason):
    constrain(api, value, key)
    write(api, [step | {"first_week": 2, "last_week": 2}, READ])
    assert (held(ada), reasons()) == ([("Read", 15, 1, 42)], [(step["title"], reason)])
    assert is_alerted(ada)
    on_day(15)
    enrolling.catch_up_enrolments(timezone.now())
    assert not is_alerted(ada)


def test_an_allergy_does_not_hold_back_what_names_no_food(api, ada):
    constrain(api, "peanuts", "allergy")
    titles = ("Drink 2 litres of water", "Drink 1.5l of water", "Log your meals")
    write(api, [{"title": title, "task_type": "nutrition"} for title in titles])
    assert reasons() == []


def test_closed_hours_hold_back_a_set_time_and_move_a_free_one(api, ada):
    hours = [{"applies_to": "exercise", "from": "12:00", "to": "23:00"}]
    api.put(f"/api/constraints/{constrain(api, 'heat')}/limits", {"hours": hours})
    write(api, [RUN | {"at": "18:00"}, RUN | {"title": "Swim", "anchor": "dinner"}, WALK])
    assert reasons() == [("Run", "breaks_limits"), ("Swim", "breaks_limits")]
    walk = ensure_plan(member=ada, day=START, now=timezone.now()).tasks.get(origin="commitment")
    assert (walk.scheduled_end_time.hour <= 12, walk.flags) == (True, [])


def test_only_waking_hours_count_as_room_and_new_hours_are_checked(api, ada):
    hours = [{"applies_to": "exercise", "from": "06:00", "to": "20:00"}]
    api.put(f"/api/constraints/{constrain(api, 'heat')}/limits", {"hours": hours})
    write(api, [RUN | {"earliest": "04:00", "latest": "09:00"}, WALK])
    assert reasons() == [("Run", "breaks_limits")]
    edit(api, "/api/user/ada/routine/profile", wake_time="04:00", bed_time="19:30")
    assert (reasons(), len(held(ada))) == ([], 2)
    edit(api, "/api/user/ada/routine/profile", wake_time="06:30")
    assert (len(reasons()), held(ada)) == (2, [])


def test_their_own_name_for_a_safe_step_does_not_stop_it(api, ada):
    constrain(api, "bad knee")
    path = write(api, [WALK])
    Api(member=ada).patch(f"/api/commitments/{ada.commitments.get().pk}", {"title": "Blorf time"})
    edit(api, path, commitments=[WALK | {"minutes": 20}])
    assert (held(ada), reasons()) == ([("Blorf time", 20, 1, 42)], [])


@pytest.mark.parametrize("is_marked", [True, False])
def test_a_medication_is_given_only_as_a_person_confirmed_it(api, ada, on_day, is_marked):
    dose = {"title": "Iron 20 mg", "at": "08:00", "minutes": 5, "is_medication": is_marked}
    path = write(api, [dose])
    enrolment = f"/api/enrolments/{Enrolment.objects.get().pk}"
    step = {"id": api.get(enrolment).json()["held_back"][0]["id"]}
    assert (held(ada), reasons(), is_alerted(ada)) == ([], [("Iron 20 mg", "medication")], True)
    assert Api(member=ada).post(f"{enrolment}/confirm", step).status_code == 403
    assert api.post(f"{enrolment}/confirm", step).json()["held_back"] == []
    assert api.post(f"{enrolment}/confirm", step).status_code == 409
    assert (ada.commitments.get().is_medication, is_alerted(ada)) == (is_marked, False)

    on_day(3)
    edit(api, path, weeks=8, commitments=[dose | step | {"title": "Iron 40 mg"}])
    assert (held(ada), is_alerted(ada)) == ([("Iron 20 mg", 5, 1, 42)], True)
    api.post(f"{enrolment}/confirm", step)
    assert held(ada) == [("Iron 20 mg", 5, 1, 2), ("Iron 40 mg", 5, 3, 56)]
    on_day(5)
    api.delete(enrolment)
    assert held(ada)[-1] == ("Iron 40 mg", 5, 3, 4)


def test_no_limit_stops_a_medication_and_none_is_doubled(api, ada, client):
    oil, iron = ({"title": t, "at": "08:00", "is_medication": True} for t in ("Fish oil", "Iron"))
    api.post("/api/user/ada/commitments", iron)
    write(api, [oil, iron])
    enrolment = Enrolment.objects.get()
    client.force_login(staff("Coach"))
    confirm = f"/admin/accounts/member/{ada.pk}/enrolments/{enrolment.pk}/confirm/"
    answers = [client.post(confirm, {"step": each["id"]}) for each in enrolment.held_back]
    assert [answer.status_code for answer in answers] == [200, 409]
    constrain(api, "fish", "allergy")
    assert [each.title for each in ada.commitments.all()] == ["Iron", "Fish oil"]
    assert reasons() == [("Iron", "medication")]


def test_an_enrolment_can_be_moved_ended_and_begun_again(api, ada, on_day):
    path = write(api, start=START + timedelta(7))
    enrolment = f"/api/enrolments/{Enrolment.objects.get().pk}"
    edit(api, enrolment, start=START)
    on_day(6)
    edit(api, enrolment, end="2000-01-01")
    edit(api, path, weeks=8)
    assert held(ada) == [("Walk", 15, 1, 5)]
    assert api.post(f"{path}/enrolments", {"user_ids": ["ada"]}).json()["enrolled"] == 1
    assert api.patch(enrolment, {"end": "2031-03-30"}).status_code == 409
    on_day(8)
    assert api.delete(path).status_code == 204
    assert (held(ada), Enrolment.objects.count()) == ([("Walk", 15, 1, 5), ("Walk", 15, 6, 7)], 0)


def test_many_members_are_left_to_a_job(api, ada, bob, monkeypatch):
    monkeypatch.setattr(enrolling, "AT_ONCE", 1)
    paused = Member.objects.create(user_id="paused", is_active=False)
    for member in (ada, bob, paused):
        member.tags.create(name="spring")
    path = write(api, user_ids=())
    answer = api.post(f"{path}/enrolments", {"tag": "Spring", "start": START})
    assert answer["Preference-Applied"] == "wait=60"
    run_jobs()
    job = api.get(answer["Location"]).json()
    assert (job["enrolled"], job["result"]["enrolled"]) == (2, 2)
    assert job["progress"] == {"done": 2, "total": 2}

    update = api.patch(path, {"commitments": [READ]}).json()["job_id"]
    Job.objects.filter(pk=update).update(status="cancelled")
    enrolling.catch_up_enrolments(timezone.now())
    assert held(ada) == [("Read", 15, 1, 42)]
    assert api.delete(path).status_code == 202
    run_jobs()
    assert (Programme.objects.count(), held(ada)) == (0, [])


@pytest.mark.parametrize(
    ("step", "field"),
    [
        ({"last_week": 7}, "last_week"),
        ({"first_week": 3, "last_week": 2}, "last_week"),
        ({"is_medication": True}, "at"),
        ({"start": "2031-01-01"}, "start"),
        ({"at": "08:00", "anchor": "bed"}, "anchor"),
    ],
)
def test_a_faulty_step_is_named(api, step, field):
    body = {"name": "A", "weeks": 6, "commitments": [READ, WALK | step]}
    assert list(api.post("/api/programmes", body).json()["errors"]) == [f"commitments.1.{field}"]


def test_an_unknown_member_refuses_them_all_and_a_members_key_reaches_nothing(api, ada):
    path = write(api, user_ids=())
    refused = api.post(f"{path}/enrolments", {"user_ids": ["ada", "adda"]})
    assert ("adda" in refused.json()["detail"], Enrolment.objects.count()) == (True, 0)
    phone = Api(member=ada)
    assert phone.get(path).status_code == 403
    assert phone.post(f"{path}/enrolments", {"user_ids": ["ada"]}).status_code == 403


def test_a_coach_neither_sees_nor_changes_another_coachs_member(api, ada, bob, client):
    bob.coaches.add(staff("Lead"))
    for member in (ada, bob):
        member.tags.create(name="spring")
    path = write(api, user_ids=())
    page = path.replace("/api/programmes", "/admin/routines/programme")
    client.force_login(staff("Coach"))
    assert client.post(f"{page}/enrol/", {"user_ids": "bob", "start": START}).status_code == 400
    client.post(f"{page}/enrol/", {"tag": "spring", "start": START})
    step = {"title": "Read", "task_type": "focus", "days": "weekdays", "first_week": 2}
    assert client.post(f"{page}/steps/", step).status_code == 200
    assert (len(held(ada)), held(bob)) == (3, [])

    api.post(f"{path}/enrolments", {"user_ids": ["bob"]})
    assert client.post(f"{page}/steps/", step).status_code == 403
    assert client.post(f"{page}/remove/").status_code == 403
    shown = client.get(f"{page}/change/").text
    assert ("Ada" in shown, "Bob" in shown, "make a copy" in shown) == (True, False, True)
    assert (ada.staff_views.count(), bob.staff_views.count()) == (1, 0)


def test_the_member_pages_forms_work_with_the_day_that_they_offer(api, ada, client):
    write(api, user_ids=())
    client.force_login(staff("Coach"))
    page = f"/admin/accounts/member/{ada.pk}/"
    html = client.get(page).text
    for kind, typed in [
        ("enrolment", {"programme": Programme.objects.get().pk, "start": START}),
        ("measurement", {"kind": "Mood", "value": 4, "at": START}),
    ]:
        form = html.partition(f'id="new-{kind}"')[2].partition("</form>")[0]
        seen = dict(re.findall(r'name="(seen-\w+)" value="(\w+)"', form))
        assert f'value="{START}"' in form
        assert client.post(f"{page}{kind}s/", seen | typed).status_code == 200
    assert (len(held(ada)), ada.measurements.get().day) == (2, START)
