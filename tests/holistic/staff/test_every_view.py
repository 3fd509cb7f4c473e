"""Rules for the whole of admin. A new view is found from its URL, and is held to them too."""

import re
from contextlib import contextmanager

import pytest
from django.contrib import admin, auth
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction
from django.template.response import SimpleTemplateResponse
from django.test import Client
from django.utils import timezone

from formulas.models import Dataset, Document, Verdict
from holistic.accounts.models import Coaching, Member
from holistic.privacy.declarations import all_personal_data
from holistic.privacy.erasure import erase_member
from holistic.staff.panels import Panels
from holistic.staff.scoped_admin import IN_USE
from tests.support.admin_pages import MARKUP, Samples, all_views, load_demo, own_models, staff

# Written apart from holistic/staff/roles.py, by app or by model.
SHARED = {"accounts.member", "jobs", "llm", "formulas"}
COACHING = {"alerts", "inbox", "safety", "routines", "memory"}
READS = {
    "Coach": SHARED | COACHING,
    "Analyst": SHARED,
    "Viewer": SHARED | COACHING,
}
WRITES = {
    "Coach": {"accounts.member", "jobs"} | COACHING,
    "Analyst": {"jobs", "formulas"},
    "Viewer": set(),
}
# Views that their model's rule doesn't describe, and the roles that may use them.
ONLY = {
    "accounts_member_delete": set(),
    "member_export": set(),
    "jobs_job_delete": set(),
    "llm_modelcall_delete": set(),
    "memory_practice": {"Coach"},
    "routines_progress": {"Coach", "Viewer"},
    "routines_summary": {"Coach", "Viewer"},
    "routines_sleep_columns": {"Coach"},
    "routines_upload_sleep": {"Coach"},
    "routines_upload_calendar": {"Coach"},
    "routines_upload_plan": {"Coach"},
    "formulas_run_cost": {"Analyst"},
    "formulas_run_resume": {"Analyst"},
    "formulas_seed_edit": {"Analyst"},
    "formulas_dataset_columns": {"Analyst"},
    "formulas_dataset_import": {"Analyst"},
    # The sample is a chat's job.
    "job_retry": {"Coach"},
    "job_dismiss": {"Coach"},
    "member_new": {"Coach"},
    "member_import": {"Coach"},
}
COMPUTES_ONLY = {"formulas_seedversion_try"}
# A job of an app that a role can't read looks to them like one that doesn't exist.
HIDDEN = {("Analyst", name) for name in ("jobs_job_change", "jobs_job_history", "job_status")}
OWN_PAGES = {"index", "operations"}
REFUSALS = {403, 404, 405}
RANDOM = re.compile(r"[A-Za-z0-9]{64}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


pytestmark = pytest.mark.django_db


@pytest.fixture(scope="module")
def samples(django_db_setup, django_db_blocker):
    """Loaded once, in a transaction that is undone after the module's last test."""
    with django_db_blocker.unblock(), transaction.atomic(), pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOLISTIC_EMBEDDINGS", "off")
        load_demo()
        samples = Samples()
        for model in own_models():
            samples.of(model)
        yield samples
        transaction.set_rollback(True)


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing is most of a page's cost, and says nothing about who may have it."""
    monkeypatch.setattr(SimpleTemplateResponse, "rendered_content", "")
    monkeypatch.setattr(admin.site, "each_context", lambda request: {})
    monkeypatch.setattr(Panels, "render", lambda *_, **__: [])
    monkeypatch.setattr("holistic.staff.site.note_opened", lambda request, row: None)


@pytest.fixture(autouse=True)
def _no_menus(monkeypatch):
    """They are the same on every page, hold no rows, and take a good part of its time."""
    monkeypatch.setattr(admin.site, "enable_nav_sidebar", False)
    monkeypatch.setattr(admin.site, "get_sidebar_list", lambda request: [])
    monkeypatch.setattr(admin.site, "_build_app_dict", lambda request, label=None: {})


@pytest.fixture(autouse=True)
def _known_users(monkeypatch):
    """A session's user and permissions are loaded once, and not for each of its many requests."""
    users = {}

    def get_user(request):
        key = request.session.session_key
        if key not in users:
            users[key] = auth.get_user(request)
        return users[key]

    monkeypatch.setattr("django.contrib.auth.middleware.get_user", get_user)
    monkeypatch.setattr("holistic.staff.site.awaits_code", lambda request: False)


@pytest.fixture(autouse=True)
def _no_contexts(monkeypatch):
    """The test client copies every template's context, and one page draws hundreds."""
    monkeypatch.setattr("django.test.client.store_rendered_templates", lambda *_, **__: None)


@contextmanager
def recorded():
    statements = []

    def record(execute, sql, *rest):
        statements.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(record):
        yield statements


def client_of(user, **options):
    client = Client(**options)
    client.force_login(user)
    return client


def attempt(client, method, address, data=None):
    """The response, and whether it wrote. The write is undone."""
    with transaction.atomic(), recorded() as queries:
        response = client.get(address) if method == "GET" else client.post(address, data)
        transaction.set_rollback(True)
    writes = [sql for sql in queries if re.match("INSERT|UPDATE|DELETE", sql)]
    return response, any('INTO "accounts_staffview"' not in sql for sql in writes)


def within(view, scopes):
    return bool({view.model._meta.app_label, view.model._meta.label_lower} & scopes)


def may(role, view, method):
    if view.name in ONLY:
        return role in ONLY[view.name]
    reads = method == "GET" and not view.name.endswith(("_add", "_delete"))
    return within(view, (READS if reads or view.name in COMPUTES_ONLY else WRITES)[role])


def test_strangers_are_sent_to_sign_in_and_every_post_needs_its_token(samples, admin_user):
    stranger, forged = Client(), client_of(admin_user, enforce_csrf_checks=True)
    for view in all_views():
        address = samples.address(view)
        assert forged.post(address).status_code == 403, address
        if view.name != "login":
            for response in (stranger.get(address), stranger.post(address)):
                wanted = "/admin/" if view.name == "logout" else "/admin/login/"
                assert response["Location"].partition("?")[0] == wanted, address


def test_each_role_reads_and_writes_only_its_own(samples, admin_user, undrawn):
    # A member's own notes need a further permission, which formulas' tests cover.
    Dataset.objects.update(member=None)
    Coaching.objects.all().delete()  # Caseloads have a test of their own.
    owner, clients = client_of(admin_user), {role: client_of(staff(role)) for role in READS}
    faults = []
    for view in (view for view in all_views() if view.model):
        address = samples.address(view)
        for method in (
            ["GET"] if view.name.endswith(("_changelist", "_history")) else ["GET", "POST"]
        ):
            data = {"post": "yes"}  # What confirms a deletion.
            for role, client in clients.items():
                response, wrote = attempt(client, method, address, data)
                allowed = may(role, view, method)
                if (role, view.name) in HIDDEN:
                    right = not wrote and response.status_code != 200
                elif allowed:
                    # Some views refuse everyone, as the add page of a read-only table does.
                    right = response.status_code not in REFUSALS or (
                        attempt(owner, method, address, data)[0].status_code == response.status_code
                    )
                else:
                    right = not wrote and response.status_code in REFUSALS
                if not right or (wrote and method == "GET"):
                    faults.append((role, method, view.name, response.status_code, wrote))
    assert faults == []


def test_another_members_coach_finds_nothing_of_them(samples, time_machine):
    """Not a word, a count or a choice: each answer is what it would be if they were erased."""
    time_machine.move_to(timezone.now(), tick=False)
    ada, ben, theirs = samples.member, Member.objects.get(user_id="demo-ben"), staff("Viewer")
    for table in all_personal_data():
        samples.of(table.model)
    for member in (ada, ben):
        member.coaches.set([theirs])
    # In a dataset that staff uploaded, they are subjects.
    uploaded = Document.objects.filter(dataset__member=None)
    for member, subject in zip(
        (ada, ben), sorted({each.subject for each in uploaded}), strict=False
    ):
        uploaded.filter(subject=subject).update(subject=member.user_id)
        Verdict.stored.filter(subject=subject).update(subject=member.user_id)
    coach, lead = client_of(staff("Coach")), client_of(staff("Lead"))
    views = {samples.address(v): v for v in all_views() if v.name not in {"login", "logout"}}
    choices = "/admin/autocomplete/?app_label=routines&model_name=plan&field_name=member"
    searches = ["/admin/", "/admin/accounts/member/", "/admin/formulas/verdict/"]
    probes = [("GET", choices), *(("GET", f"{each}?q=ada") for each in searches)]

    def answers(client, requests):
        found = {}
        for method, address in requests:
            response, wrote = attempt(client, method, address, {"post": "yes"})
            client.cookies.pop("messages", None)
            text = RANDOM.sub("", response.getvalue().decode())
            if wrote:
                # PostgreSQL does not give a new row's id again after a rollback.
                text = re.sub(r"/\d+/change/", "", text)
            found[method, address] = (response.status_code, wrote, text)
        return found

    before = answers(coach, [("GET", address) for address in views] + probes)
    unread = [a for a, view in views.items() if view.parameters and before["GET", a][0] != 200]
    before |= answers(coach, [("POST", address) for address in unread])
    leads = answers(lead, probes)
    erase_member(member=ada)
    answered = [asked for asked, found in before.items() if found[0] not in REFUSALS or found[1]]
    after = answers(coach, answered)
    changes = [
        (asked, before[asked][:2], [*{*before[asked][2].split()} ^ {*found[2].split()}][:20])
        for asked, found in after.items()
        if found != before[asked] and IN_USE not in before[asked][2]
    ]
    assert changes == []
    assert [asked for asked, (*_, text) in before.items() if "demo-ada" in text] == []
    assert [r for r, answer in answers(lead, probes).items() if answer == leads[r]] == []
    assert sum(status == 200 for status, *_ in before.values()) > 60


def test_no_list_action_writes_for_a_role_that_may_not(samples, admin_user, rf, undrawn):
    request = rf.get("/")
    request.user = admin_user
    clients = {role: client_of(staff(role)) for role in READS}
    tried = 0
    for view in (view for view in all_views() if view.name.endswith("_changelist")):
        for action in admin.site.get_model_admin(view.model).get_actions(request):
            data = {"action": action, "post": "yes", "_selected_action": samples.of(view.model).pk}
            for role in (role for role in clients if not within(view, WRITES[role])):
                _, wrote = attempt(clients[role], "POST", samples.address(view), data)
                assert not wrote, (role, view.name, action)
                tried += 1
    assert tried > 50


def test_a_viewer_gets_every_page_that_they_may_read_with_markup_as_text(samples):
    viewer = client_of(staff("Viewer"))
    for view in all_views():
        if view.name in OWN_PAGES or (view.model and not view.name.endswith(("list", "_history"))):
            response = viewer.get(samples.address(view))
            assert response.status_code < 500
            if response.status_code == 200 and "html" in response["Content-Type"]:
                assert MARKUP not in response.text, view.name


def test_pages_make_the_same_queries_at_3_rows_and_at_50(samples, admin_client):
    ContentType.objects.get_for_models(*own_models(), *admin.site._registry)
    ContentType.objects.get_for_models(*admin.site._registry, for_concrete_models=False)
    # An export reads in batches, and a row's history is Django's own page over its own log.
    histories = {f"{m._meta.app_label}_{m._meta.model_name}_history" for m in admin.site._registry}
    views = [view for view in all_views() if view.name not in {"member_export", *histories}]
    admin_client.get("/admin/")
    admin_client.raise_request_exception = False

    def visit(view):
        with recorded() as queries:
            response = admin_client.get(samples.address(view))
            response.getvalue()  # A download makes its queries as it is read.
        return len(queries), response

    samples.multiply(2)
    few = {view: visit(view) for view in views if view.model or view.name in OWN_PAGES}
    samples.multiply(47)
    faults = []
    for view, (queries, response) in few.items():
        if response.status_code not in (200, 500):
            continue
        later, response = visit(view)
        page = response.text if "html" in response["Content-Type"] else ""
        offered = len(re.findall(r"<option[^>]*>\s*Ada &lt;", page))
        # It may make fewer, as when one kind of alert fills Home's first page.
        found = (response.status_code, later > queries, offered > 1, MARKUP in page)
        if found != (200, False, False, False):
            faults.append((view.name, queries, found))
    assert faults == []
