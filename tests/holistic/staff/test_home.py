import re
from datetime import UTC, date, datetime, timedelta

import pytest
from django.contrib.auth.models import Group, Permission
from django.core.management.sql import emit_post_migrate_signal
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from formulas import demo
from formulas.models import Run
from formulas.runs.execution import execute
from holistic.accounts.models import Member, User
from holistic.accounts.practice_members import ensure_practice_member, real_members
from holistic.jobs.models import Job
from holistic.llm.models import ModelCall
from holistic.staff.charts import Chart
from routines.admin.home_panels import members_today
from routines.models import Plan
from tests.support.admin_pages import staff

pytestmark = pytest.mark.django_db


def panel(response, template):
    return next(each for each in response.context if each.template_name == template)


def test_the_notice_shows_only_with_no_model(admin_client, settings):
    assert "HOLISTIC_LLM_MODEL" in admin_client.get("/admin/").text
    settings.HOLISTIC_LLM_MODEL = "any"
    assert "HOLISTIC_LLM_MODEL" not in admin_client.get("/admin/").text


def test_today_is_each_members_own(ada, bob):
    now = datetime(2027, 1, 12, 2, tzinfo=UTC)
    nurse = Member.objects.create(user_id="nurse", timezone="Europe/Paris")
    ensure_practice_member(1)
    eve = date(2027, 1, 11)
    for member, hours_left in [(ada, -4), (bob, 2), (nurse, 5)]:
        plan = Plan.objects.create(member=member, date=eve)
        ends_at = now + timedelta(hours=hours_left)
        plan.blocks.create(block_order=1, starts_at=now - timedelta(hours=9), ends_at=ends_at)
    assert list(members_today(real_members(), now).values_list("user_id", "today", "planned")) == [
        ("ada", date(2027, 1, 12), False),
        ("bob", eve, True),
        ("nurse", eve, True),
    ]


def test_a_member_is_found_with_a_link_to_tomorrow(admin_client, ada, bob):
    response = admin_client.get("/admin/?q=BO%00")
    assert response.status_code == 200
    response = admin_client.get("/admin/?q=BO")
    tomorrow = bob.local_date(timezone.now()) + timedelta(1)
    assert panel(response, "routines/panels/members.html")["days"] == [(bob, tomorrow)]
    assert reverse("admin:routines_day", args=[bob.pk, tomorrow]) in response.text


@pytest.mark.parametrize(
    ("role", "sees", "retries"),
    [
        ("Coach", {"memory.chat", "formulas.run"}, {"memory.chat"}),
        ("Analyst", {"formulas.run"}, {"formulas.run"}),
        ("Viewer", {"memory.chat", "formulas.run"}, set()),
    ],
)
def test_a_role_sees_and_retries_the_failed_jobs_of_its_apps(role, sees, retries):
    client = Client()
    client.force_login(staff(role))
    failed = {"status": "failed", "queue": "default", "input": {}, "requested_by": {}}
    jobs = [Job.objects.create(kind=kind, **failed) for kind in ("memory.chat", "formulas.run")]
    page = client.get("/admin/operations/").text
    assert {job.kind for job in jobs if job.title in page} == sees
    addresses = {job.kind: reverse("admin:job_retry", args=[job.pk]) for job in jobs}
    assert {kind for kind, address in addresses.items() if address in page} == retries
    for address in addresses.values():
        client.post(address)
    assert {job.kind for job in Job.objects.filter(status="queued")} == retries


def test_a_failed_job_is_named_retried_or_dismissed_and_a_refused_file_is_not_one(admin_client):
    failed = {"status": "failed", "queue": "default", "input": {}, "requested_by": {}}
    crashed, refused = (
        Job.objects.create(kind="routines.import_sleep", upload_name=name, error=error, **failed)
        for name, error in [("a.csv", {"status": 500}), ("b.csv", {"status": 400})]
    )

    def listed():
        return re.findall(r"Import sleep: \w.csv", admin_client.get("/admin/operations/").text)

    assert listed() == ["Import sleep: a.csv"]
    assert "Import sleep" not in admin_client.get("/admin/").text
    assert admin_client.post(reverse("admin:job_retry", args=[refused.pk])).status_code == 409
    admin_client.post(reverse("admin:job_dismiss", args=[crashed.pk]))
    assert listed() == []
    answer = admin_client.post(reverse("admin:job_retry", args=[crashed.pk])).json()
    crashed.refresh_from_db()
    assert (answer["job"], crashed.status, crashed.dismissed_at) == (
        str(crashed.pk),
        "queued",
        None,
    )


def test_a_later_run_replaces_undecided_verdicts(admin_client):
    demo.load(timezone.now())
    first = Run.objects.get()
    given = {"version": first.version, "dataset": first.dataset, "as_of": first.as_of}
    again = Run.objects.create(**given, max_calls=0)
    execute(again)
    shown = panel(admin_client.get("/admin/"), "formulas/home_panel.html")["page"].rows
    assert shown == [again.verdicts.get(status="undecided")]


def test_calls_and_tokens_are_added_up_by_day(admin_client):
    now = timezone.now()
    for days_ago, outcome in [(0, "ok"), (0, "ok"), (0, "timeout"), (13, "ok"), (14, "ok")]:
        ModelCall.objects.create(
            outcome=outcome,
            input_tokens=100,
            output_tokens=7,
            seconds=1,
            created_at=now - timedelta(days_ago),
        )
    usage = panel(admin_client.get("/admin/operations/"), "staff/usage.html")
    assert list(usage["calls"].values.values()) == [[1, 0], *[[0, 0]] * 12, [2, 1]]
    assert list(usage["tokens"].values.values()) == [[100, 7], *[[0, 0]] * 12, [300, 21]]


def test_a_chart_stacks_its_bars_under_a_round_top():
    chart = Chart("Tokens", {"In": "main", "Out": "second"}, {date(2027, 1, 1): [4000, 3000]})
    assert [label for _, label in chart.grid()] == ["0", "2k", "4k", "6k", "8k"]
    assert [(part["y"], part["height"]) for part in chart.bars()[0]["parts"]] == [
        (64, 64),
        (16, 48),
    ]


def test_a_migration_sets_the_roles_again_and_leaves_other_groups():
    viewer, own = Group.objects.get(name="Viewer"), Group.objects.create(name="Own")
    before, extra = set(viewer.permissions.all()), Permission.objects.get(codename="delete_plan")
    for group in (viewer, own):
        group.permissions.set([extra])
    emit_post_migrate_signal(0, False, "default")
    assert (set(viewer.permissions.all()), set(own.permissions.all())) == (before, {extra})


def test_a_new_staff_user_gets_a_role_on_the_first_form(admin_client):
    secret = "a long made-up phrase"
    form = {"username": "kim", "password1": secret, "password2": secret, "usable_password": "true"}
    role = {"is_staff": "on", "groups": Group.objects.get(name="Coach").pk}
    admin_client.post(reverse("admin:accounts_user_add"), form | role)
    kim = User.objects.get(username="kim")
    assert kim.is_staff
    assert ">Coach</td>" in admin_client.get(reverse("admin:accounts_user_changelist")).text
    assert kim.has_perm("routines.change_plan")
