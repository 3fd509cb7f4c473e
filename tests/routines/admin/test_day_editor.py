from datetime import UTC, date, datetime, timedelta
from uuid import uuid4

import pytest
from django.contrib.auth.models import Permission
from django.test import Client
from django.utils import timezone

from holistic.accounts.actors import SYSTEM
from holistic.accounts.models import Member, User
from memory.facts.editing import store_fact
from routines.admin.day_editor.chart import DayChart
from routines.admin.day_editor.days import read_day
from routines.calendars.editing import add_event
from routines.models import Activity, Plan, PlanItem
from routines.plans.editing.operations import change_task, editing
from routines.plans.editing.requests import NewTask, TaskChange
from routines.plans.saving import store_plan
from routines.plans.state import BlockState, PlannedSleep, PlanState, TaskState
from tests.support.api import run_jobs
from tests.support.plans import DAY, fetch, tasks_of
from tests.support.queries import queries_for

PAGES = ["", "week/", "print/", "state/", "history/", "catalogue/"]
WRITES = ["edit/", "replan/", "plan/", "week/plan/", "week/move/"]
MARKUP = "</title></script><b onclick='x'>"


@pytest.fixture
def url(ada):
    return f"/admin/routines/plan/day/{ada.pk}/{DAY}/"


@pytest.fixture
def edit(admin_client, url, plan):
    def edit(action, **more):
        body = {"action": action, "seen_revision": Plan.objects.get().revision, **more}
        return admin_client.post(f"{url}edit/", body, content_type="application/json")

    return edit


@pytest.fixture
def first(plan):
    return tasks_of(plan)[0]["id"]


def test_the_list_opens_the_editor_and_the_form_links_both_ways(admin_client, url, plan):
    form = f"/admin/routines/plan/{plan['analysis_id']}/change/"
    for page, link in [("/admin/routines/plan/", url), (url, form), (form, url)]:
        assert f'href="{link}"' in admin_client.get(page).text


def test_an_edit_and_its_check_in_are_one_revision_that_history_spells_out(
    admin_client, api, url, edit, first
):
    report = {"status": "partial", "rating": "4", "notes": None}
    answer = edit("task", id=first, change={"description": "Slowly."}, check_in=report).json()
    assert [(each["number"], each["author"]) for each in answer["news"]] == [(2, "admin")]
    assert tasks_of(fetch(api))[0]["check_in"]["rating"] == 4
    history = admin_client.get(f"{url}history/").text
    assert "<del>Do it calmly.</del><ins>Slowly.</ins>" in history
    assert "Marked “At 6” partial" in history
    unticked = edit("task", id=first, check_in={"status": None}).json()["parts"][first]
    assert [unticked[name] for name in ("status", "rating")] == ["", "4"]


def test_a_repeated_add_or_replan_changes_nothing(admin_client, api, url, plan, edit):
    new = {"title": "Tea", "time_block_id": plan["time_blocks"][0]["id"]}
    for task_id in [str(uuid4())] * 2:
        assert edit("add", id=task_id, change=new).json()["revision"] == 2
    assert edit("add", id=plan["time_blocks"][0]["id"], change=new).status_code == 400

    def replan(shown):
        body = {"shown_revision": shown}
        return admin_client.post(f"{url}replan/", body, content_type="application/json")

    assert replan(2).json() == replan(2).json()
    run_jobs()
    assert (replan(2).status_code, replan(3).status_code) == (409, 202)


def test_history_comes_in_pages_that_miss_nothing(admin_client, url, first):
    task = PlanItem.objects.get(pk=first)
    for n in range(20):
        change = TaskChange(title=f"Title {n}")
        change_task(actor=SYSTEM, task=task, change=change, now=timezone.now())
    pages = [admin_client.get(f"{url}history/{query}") for query in ("", "?revision=1")]
    steps = [step for page in pages for step in page.context["steps"]]
    assert [step.revision.number for step in steps] == list(range(21, 0, -1))
    assert steps[19].changes == ["Renamed “At 6” to “Title 0”"]


@pytest.mark.parametrize(
    ("action", "body", "status", "field"),
    [
        ("task", {"change": {"title": " "}}, 400, "task.change.title"),
        ("task", {"change": {"start_time": "04:10"}}, 400, "start_time"),
        ("task", {"check_in": {"rating": 6}}, 400, "task.check_in.rating"),
        ("task", {"change": {"title": "Late"}, "seen_revision": 0}, 412, None),
        ("restore", {"number": 9}, 404, None),
        ("undo", {}, 409, None),
        ("shred", {}, 400, "non_field_errors"),
    ],
)
def test_a_refusal_names_its_field_and_changes_nothing(
    api, plan, edit, first, action, body, status, field
):
    response = edit(action, id=first, **body)
    assert (response.status_code, [*response.json().get("errors", [None])]) == (status, [field])
    assert fetch(api) == plan


def test_a_catalogue_task_keeps_its_slug_and_constraints_are_flagged(admin_client, ada, url, edit):
    Activity.objects.create(slug="kiwi", title="Peel a kiwi", task_type="nutrition")
    store_fact(member=ada, category="constraint", key="allergy", value="kiwi", now=timezone.now())
    assert "Flagged: kiwi" in admin_client.get(f"{url}catalogue/?q=KIWI+peel").text
    html = edit("add", change={"title": "Peel a kiwi", "start_time": "06:30"}).json()["html"]
    task = PlanItem.objects.get(activity="kiwi")
    for page in (html["timeline"], admin_client.get(f"{url}print/").text):
        assert task.flags[0]["message"] in page
    assert "allergy: kiwi (kiwi)" in html["why"]
    assert "not medical advice" in html["why"]


def test_markup_stays_text_on_every_page(admin_client, ada, url, plan, edit, first):
    ada.name = MARKUP
    ada.save()
    Activity.objects.create(slug="a", title=MARKUP, description=MARKUP)
    add_event(member=ada, summary=MARKUP, start=date.fromisoformat(DAY), is_busy=True)
    edit("task", id=first, change={"title": MARKUP, "description": MARKUP})
    edit("block", id=plan["time_blocks"][0]["id"], change={"block_name": MARKUP, "purpose": MARKUP})
    Plan.objects.update(influences=[{"kind": "fact", "text": MARKUP}], warnings=[MARKUP])
    pages = [admin_client.get(url + page).text for page in PAGES if page != "state/"]
    for page in [*pages, *admin_client.get(f"{url}state/").json()["html"].values()]:
        assert "&lt;b onclick" in page
        assert "<b onclick" not in page


def test_writing_needs_the_permission_and_the_csrf_token(admin_user, url, plan):
    viewer = User.objects.create_user("vic", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_plan"))
    for user, client in [(viewer, Client()), (admin_user, Client(enforce_csrf_checks=True))]:
        client.force_login(user)
        assert {client.get(url + page).status_code for page in PAGES} == {200}
        assert {client.post(url + to).status_code for to in WRITES} == {403}


def test_a_day_with_no_plan_can_be_planned(admin_client, url):
    assert {admin_client.get(url + page).status_code for page in PAGES} == {200}
    assert admin_client.get(f"{url}state/?revision=0").json() == {"revision": 0}
    job = admin_client.post(f"{url}plan/").json()["job"]
    assert f'data-job="{job}"' in admin_client.get(url).text
    run_jobs()
    news = admin_client.get(f"{url}state/?revision=0").json()["news"]
    assert [each["summary"] for each in news] == ["Planned the day"]


def test_odd_addresses_are_refused(admin_client, url):
    for day in ("2099-02-30", "0001-01-01", "9999-12-31"):
        assert "Perhaps it was deleted" in admin_client.get(url.replace(DAY, day), follow=True).text
    assert admin_client.post(f"{url.replace(DAY, '2500-01-01')}plan/").status_code == 400
    assert admin_client.get(f"{url}history/?revision=x").status_code == 400


def test_pages_cost_the_same_however_much_there_is(admin_client, api, ada, url, plan):
    before = [queries_for(admin_client, url + page) for page in PAGES]
    more = [
        NewTask(title="More", start_time=f"{h}:{m}", minutes=5)
        for h in range(6, 21)
        for m in (30, 40)
    ]
    for first in range(0, len(more), 10):
        with editing(actor=SYSTEM, plan=Plan.objects.get(), now=timezone.now()) as editor:
            for new in more[first : first + 10]:
                editor.add_task(new)
    api.job("/api/user/ada/routine/generate", {"date": DAY, "days": 4})
    assert PlanItem.objects.filter(plan__date=DAY).count() == 45
    assert [queries_for(admin_client, url + page) for page in PAGES] == before


def test_an_imported_plan_with_no_times_shows_its_tasks(admin_client, ada, url):
    blocks = [BlockState(name="Any time", tasks=[TaskState(title="Stretch")])]
    state = PlanState(timezone="UTC", source="import", blocks=blocks)
    store_plan(member=ada, day=date.fromisoformat(DAY), state=state, author=SYSTEM, summary="b")
    for page in PAGES[:3]:
        assert "Stretch" in admin_client.get(url + page).text


def test_the_chart_runs_on_real_time_and_sets_overlaps_side_by_side():
    def timed(start, end):
        night = datetime(2026, 10, 24, 23, tzinfo=UTC)  # Paris has two 02:00s.
        return {
            "starts_at": night + timedelta(hours=start),
            "ends_at": night + timedelta(hours=end),
        }

    tasks = [TaskState(title="t", **timed(*hours)) for hours in [(0, 2), (1, 2), (2, 3)]]
    blocks = [BlockState(name="Night", tasks=tasks, **timed(0, 3))]
    chart = DayChart(PlanState(timezone="Europe/Paris", source="import", blocks=blocks), [])
    assert [mark.at.astimezone(chart.state.tz).hour for mark in chart.hours] == [1, 2, 2, 3]
    places = [(each.start, each.length, each.lane, each.lanes) for each in chart.tasks]
    assert places == [(0, 120, 0, 2), (60, 60, 1, 2), (120, 60, 0, 1)]


def test_a_night_is_listed_in_order_with_its_sleep_and_its_change_of_date(admin_client, ada, url):
    def timed(start, minutes):
        at = datetime(2099, 1, 12, tzinfo=ada.zone) + timedelta(hours=start)
        return {"starts_at": at, "ends_at": at + timedelta(minutes=minutes)}

    tasks = [
        TaskState(title="Pill", origin="commitment", is_medication=True, **timed(20, 5)),
        TaskState(title="Tea", origin="suggestion", **timed(20 + 5 / 60, 15)),
        TaskState(title="Soup", origin="meal", **timed(25, 30)),
    ]
    state = PlanState(
        timezone=ada.timezone,
        source="catalog",
        sleep=[PlannedSleep(**timed(hour, 480)) for hour in (8, 32)],
        blocks=[BlockState(name="Night", tasks=tasks, **timed(16, 960))],
    )
    shift = timed(20, 660)
    add_event(member=ada, summary="Shift", start=shift["starts_at"], end=shift["ends_at"])
    store_plan(member=ada, day=date.fromisoformat(DAY), state=state, author=SYSTEM, summary="b")
    day = read_day(ada, date.fromisoformat(DAY))
    rows = [row for section in day.agenda for row in section.rows]
    assert [((row.task or row.fixed).title, row.new_date) for row in rows] == [
        *((title, None) for title in ("Sleep", "Shift", "Pill", "Tea")),
        ("Soup", date(2099, 1, 13)),
        ("Sleep", None),
    ]
    assert [(box.drop, box.is_cramped) for box in day.chart.tasks] == [
        (0, False),
        (5, False),
        (0, False),
    ]
    assert [box.drop for box in day.chart.busy] == [20]
    for page in PAGES[:3]:
        text = admin_client.get(url + page).text
        assert all(words in text for words in ("Medication", "Shift", "13 Jan", "is-sleep"))


def test_a_week_is_planned_once_and_polled_for_changes(admin_client, url):
    jobs = [admin_client.post(f"{url}week/plan/").json()["job"] for _ in range(2)]
    assert jobs[0] == jobs[1]
    assert f'data-job="{jobs[0]}"' in admin_client.get(f"{url}week/").text
    Plan.objects.bulk_create(
        Plan(member=Member.objects.get(), date=date(2099, 1, n), timezone="UTC", revision=1)
        for n in range(12, 19)
    )
    run_jobs()
    assert admin_client.post(f"{url}week/plan/").status_code == 409
    assert "html" in admin_client.get(f"{url}week/state/?version=0-0-0-0-0-0-0").json()
    assert admin_client.get(f"{url}week/state/?version=1-1-1-1-1-1-1").json() == {}
