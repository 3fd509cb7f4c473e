import pytest
from django.contrib.auth.models import Permission

from routines.models import Layout, Plan
from tests.support.api import run_jobs
from tests.support.plans import DAY, assert_sound, fetch, generate, tasks_of, times, titles
from tests.support.queries import queries_for

PLANS = "/admin/routines/plan/"


def fields_of(response):
    """What a browser would send back for a change page."""
    forms = [response.context["adminform"].form]
    for inline in response.context["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset.forms]
    data = {}
    for field in (field for form in forms for field in form):
        data[field.html_name] = "" if field.value() is None else field.value()
        if field.field.show_hidden_initial:
            sent = field.form.data.get(field.html_initial_name, field.initial)
            data[field.html_initial_name] = sent or ""
    return {name: "" if value is False else value for name, value in data.items()}


@pytest.fixture
def url(plan):
    return f"{PLANS}{plan['analysis_id']}/change/"


@pytest.fixture
def page(admin_client, url):
    return fields_of(admin_client.get(url))


def test_one_save_swaps_adds_deletes_and_rewords_as_one_revision(admin_client, api, url, page):
    changes = {
        "tasks-0-start_time": "07:00 AM",
        "tasks-0-end_time": "07:30 AM",
        "tasks-1-start_time": "06:00",
        "tasks-1-end_time": "06:45",
        "tasks-1-status": "completed",
        "tasks-2-DELETE": "on",
        "tasks-TOTAL_FORMS": 16,
        "tasks-15-title": "Tea",
        "tasks-15-start_time": "8:00",
        "tasks-15-task_type": "nutrition",
        "tasks-15-priority": "medium",
        "blocks-0-end_time": "08:30 AM",
        "blocks-0-purpose": "Wake up.",
    }
    assert admin_client.post(url, page | changes).status_code == 302
    plan = fetch(api)
    morning = plan["time_blocks"][0]
    assert (titles(morning), times(morning)) == (["At 7", "At 6", "Tea"], "06:00 AM - 08:30 AM")
    assert (morning["purpose"], morning["tasks"][0]["is_completed"]) == ("Wake up.", True)
    assert sum(each["is_pinned"] for each in tasks_of(plan)) == 3
    assert list(Plan.objects.get().revisions.values_list("author", flat=True))[:-1] == ["admin"]
    assert_sound(plan)


def test_saving_an_untouched_page_changes_nothing(admin_client, api, plan, url, page):
    assert admin_client.post(url, page).status_code == 302
    assert fetch(api) == plan


@pytest.mark.parametrize(("end", "words"), [("05:15", "must end after"), ("late", "not a time")])
def test_a_refusal_marks_the_field_and_keeps_the_typing(
    admin_client, api, plan, url, page, end, words
):
    response = admin_client.post(url, page | {"tasks-0-end_time": end, "tasks-3-title": "Typed"})
    first = response.context["inline_admin_formsets"][1].formset.forms[0]
    assert words in first.errors["end_time"][0]
    assert 'value="Typed"' in response.text
    assert fetch(api) == plan


def test_a_stale_page_adds_only_its_own_changes(admin_client, api, at, url, page):
    api.patch(at(7), {"title": "Theirs"})
    api.post(f"{at(6)}/check-in", {"status": "partial", "notes": "Cold."})
    api.delete(at(8))
    assert admin_client.post(url, page | {"tasks-0-title": "Mine"}).status_code == 302
    assert titles(fetch(api))[:3] == ["Mine", "Theirs", "At 9"]
    assert tasks_of(fetch(api))[0]["check_in"]["notes"] == "Cold."


@pytest.mark.parametrize(
    ("mine", "question", "outcome"),
    [
        ({"tasks-1-title": "Mine"}, "changed this to “Theirs”", ["At 6", "Mine", "At 9"]),
        ({"tasks-1-DELETE": "on"}, "Save again to delete it", ["At 6", "At 9", "At 10"]),
        ({"tasks-2-status": "partial"}, "Someone removed this task", ["At 6", "Theirs", "At 8"]),
        ({"restore": "1"}, "changed this plan meanwhile", ["At 6", "At 7", "At 8"]),
    ],
)
def test_a_stale_page_asks_before_it_undoes_anyones_work(
    admin_client, api, at, url, page, mine, question, outcome
):
    api.patch(at(7), {"title": "Theirs"})
    api.delete(at(8))
    before, asked = fetch(api), admin_client.post(url, page | mine)
    assert (question in asked.text, fetch(api)) == (True, before)
    assert admin_client.post(url, fields_of(asked)).status_code == 302
    assert titles(fetch(api))[:3] == outcome


def test_sending_a_page_again_changes_nothing(admin_client, api, url, page):
    new = {"title": "Tea", "start_time": "6:30", "task_type": "wellness", "priority": "medium"}
    page |= {f"tasks-15-{name}": value for name, value in new.items()}
    page |= {"tasks-TOTAL_FORMS": 16, "tasks-2-DELETE": "on", "tasks-1-end_time": "7:45"}
    admin_client.post(url, page)
    once = fetch(api)
    assert titles(once)[:4] == ["At 6", "Tea", "At 7", "At 9"]
    # With another field too, it is no mere replay.
    assert admin_client.post(url, page | {"_continue": "1"}).status_code == 302
    assert fetch(api) == once


def test_going_back_to_a_revision(admin_client, api, plan, at, url):
    api.delete(at(7))
    admin_client.post(url, fields_of(admin_client.get(url)) | {"restore": "1"})
    assert fetch(api) == plan | {"revision": 3}


def test_adding_and_replanning_queue_jobs(admin_client, api, ada):
    new = {"member": ada.pk, "date": DAY, "days": 2, "readiness": "Recovery"}
    assert admin_client.post(f"{PLANS}add/", new).url == PLANS
    run_jobs()
    admin_client.post(PLANS, {"action": "replan", "_selected_action": [fetch(api)["analysis_id"]]})
    run_jobs()
    rows = Plan.objects.order_by("date").values_list("readiness_mode", "revision")
    assert list(rows) == [("Recovery", 2), ("Recovery", 1)]
    assert "has a plan already" in admin_client.post(f"{PLANS}add/", new | {"days": 1}).text
    assert admin_client.post(f"{PLANS}add/", new | {"days": 3}).url == PLANS
    run_jobs()
    assert [revision for _, revision in rows.all()] == [2, 1, 1]


def test_a_viewer_reads_text_as_text_and_cannot_save(client, django_user_model, api, at, url):
    api.patch(at(7), {"title": "<b>Bold</b>"})
    viewer = django_user_model.objects.create(username="viewer", is_staff=True)
    viewer.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    client.force_login(viewer)
    assert "&lt;b&gt;Bold&lt;/b&gt;" in client.get(url).text
    assert client.post(url, {}).status_code == 403


def test_pages_cost_the_same_however_much_there_is(admin_client, api, plan, at, url):
    before = [queries_for(admin_client, path) for path in (PLANS, url)]
    generate(api, "bob", days=3)
    for hour in (6, 7, 8):
        api.delete(at(hour))
    assert [queries_for(admin_client, path) for path in (PLANS, url)] == before


def test_layout_blocks_swap_places_and_are_checked_together(admin_client):
    layout = Layout.objects.get(name="Three-part day")
    url = f"/admin/routines/layout/{layout.pk}/change/"
    page = fields_of(admin_client.get(url))
    assert "3 to 7 blocks" in admin_client.post(url, page | {"blocks-0-DELETE": "on"}).text
    admin_client.post(url, page | {"blocks-0-order": 2, "blocks-1-order": 1})
    assert [block.name for block in layout.blocks.all()] == [
        "Main Effort",
        "Get Going",
        "Wind Down",
    ]


def test_a_profile_is_held_to_the_apis_rules(admin_client, api, ada):
    url, new = "/admin/routines/profile/add/", {"member": ada.pk, "wake_time": "07:00"}
    refused = admin_client.post(url, new | {"bed_time": "08:00", "preferences": "[1]"})
    assert set(refused.context["adminform"].form.errors) == {"bed_time", "preferences"}
    admin_client.post(url, new | {"bed_time": "23:00"})
    assert api.get("/api/user/ada/routine/profile").json()["bed_time"] == "23:00"
