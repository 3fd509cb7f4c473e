"""The limits of routines that the benchmark leaves out, at their edge and far past it."""

import io
import json
import re
import zipfile
from datetime import UTC, date, datetime, time, timedelta

import pytest
from django.utils import timezone

from holistic.accounts.actors import SYSTEM
from holistic.errors import TooLarge
from memory.facts.editing import store_fact
from memory.messages.editing import add_message
from routines.calendars.editing import add_event
from routines.calendars.ics_file import read_calendar
from routines.models import Activity, Assessment
from routines.plan_import.formats import read_plan
from routines.plan_import.parsed_plan import Unreadable
from routines.plans.saving import store_plan
from routines.plans.state import BlockState, PlanState, TaskState
from routines.readiness.assess_notes import assess
from routines.sleep import formats
from tests.routines.calendars.samples import calendar, event
from tests.support import burnout
from tests.support.plans import DAY, coach, generate

PLAN = {"time_blocks": [{"name": "Morning", "tasks": ["Tea"]}]}


@pytest.mark.parametrize("count", [4, 40])
def test_the_newest_facts_that_fit_are_in_a_plans_prompt(api, ada, model, count):
    for n in range(count):
        value, said = f"zither{n:02}".ljust(995, "x"), timezone.now() - timedelta(minutes=n)
        store_fact(member=ada, category="preference", key=f"k{n:02}", value=value, now=said)
    model.default = coach()
    generate(api)
    assert re.findall(r"zither(\d+)", model.requests[0].prompt) == ["00", "01", "02", "03"]


@pytest.mark.parametrize("count", [12, 60])
def test_the_events_of_a_block_in_a_plans_prompt(api, ada, model, count):
    for n in range(count):
        start = datetime.combine(date.fromisoformat(DAY), time(10, n), ada.zone)
        add_event(member=ada, summary=f"zither{n}", start=start, end=start + timedelta(minutes=1))
    model.default = coach()
    generate(api)
    assert re.findall(r"zither(\d+)", model.requests[0].prompt) == list(map(str, range(12)))


def test_a_backlog_of_notes_is_read_over_several_judgings(api, ada, model, no_embeddings):
    model.default = burnout.reading
    seed = api.post("/api/seeds", {"seed": burnout.SEED}).json()["id"]
    api.post("/api/readiness-rules", {"seed": seed, "verdict": "High Risk", "flag": True})
    now = timezone.now()
    for n in range(7):
        add_message(member=ada, role="user", text=f"{burnout.EXHAUSTED} Day {n}.", sent_at=now)
    found = []
    for _ in range(4):
        assess(ada, now, max_calls=3)
        found.append((len(model.requests), Assessment.objects.get().verdict.unread))
    assert found == [(3, 4), (6, 1), (7, 0), (7, 0)]
    assert assess.__kwdefaults__["max_calls"] == 100


def test_the_length_of_an_edited_day(api, plan):
    first, *_, last = plan["time_blocks"]

    def stretch(**length):
        end = datetime.fromisoformat(first["starts_at"]) + timedelta(**length)
        return api.patch(f"/api/time-blocks/{last['id']}", {"ends_at": end.isoformat()}).status_code

    assert [stretch(hours=250), stretch(hours=25, minutes=5), stretch(hours=25)] == [400, 400, 200]


def nested(levels):
    return '{"a":' * (levels - 2) + json.dumps(PLAN) + "}" * (levels - 2)


def last_of_values(count):
    return '{"a": 1}\n' * (count - 1) + json.dumps(PLAN)


def shortest_of_texts(count):
    return json.dumps({"a": ["No plan here.\n" * 10] * (count - 1), "b": json.dumps(PLAN)})


@pytest.mark.parametrize(
    ("make", "most"), [(nested, 21), (last_of_values, 200), (shortest_of_texts, 5)]
)
def test_how_far_a_plan_is_looked_for_in_json(make, most):
    assert read_plan(make(most)).blocks[0].tasks[0].title == "Tea"
    for size in (most + 1, most * 10):
        with pytest.raises(Unreadable, match="no time blocks with tasks"):
            read_plan(make(size))


def test_the_size_of_an_expanded_zip(monkeypatch):
    monkeypatch.setattr(formats, "MAX_UNZIPPED_BYTES", 1_000)
    xml = (
        '<HealthData><Record type="HKCategoryTypeIdentifierSleepAnalysis" value="Asleep" startDate='
        '"2026-01-10 00:30:00 +0000" endDate="2026-01-10 07:30:00 +0000"/></HealthData>'
    )

    def read(size):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("export.xml", xml.ljust(size))
        return formats.SleepReader(UTC).read(file)

    assert len(read(1_000)) == 1
    for size in (1_001, 10_000):
        with pytest.raises(TooLarge, match=f"expands to {size:,} bytes"):
            read(size)


@pytest.mark.parametrize("length", [200, 2_000])
def test_an_imported_events_summary_is_cut(ada, length):
    content = calendar(event("DTSTART:20270104T100000Z", f"SUMMARY:{'x' * length}"))
    [entry] = read_calendar(content, ada.zone, date(2027, 1, 1)).events
    assert entry.summary == "x" * 200


@pytest.mark.parametrize("count", [30, 300])
def test_the_editors_catalogue_results(admin_client, ada, count):
    Activity.objects.bulk_create(
        Activity(slug=f"z{n}", title=f"Zither {n:03}", task_type="wellness") for n in range(count)
    )
    page = admin_client.get(f"/admin/routines/plan/day/{ada.pk}/{DAY}/catalogue/?q=zither")
    assert re.findall(r'data-title="Zither (\d+)"', page.text) == [f"{n:03}" for n in range(30)]


def test_the_revisions_that_admin_lists(admin_client, ada):
    history = f"/admin/routines/plan/day/{ada.pk}/{DAY}/history/"

    def revise(numbers):
        for n in numbers:
            block = BlockState(name="Day", tasks=[TaskState(title=f"Errand {n}")])
            state = PlanState(timezone=ada.timezone, source="import", blocks=[block])
            day = date.fromisoformat(DAY)
            plan = store_plan(member=ada, day=day, state=state, author=SYSTEM, summary="Changed")
        return f"/admin/routines/plan/{plan.pk}/change/"

    def listed(query=""):
        page = admin_client.get(history + query)
        return [step.revision.number for step in page.context["steps"]], "Show older" in page.text

    revise(range(20))
    assert listed() == (list(range(20, 0, -1)), False)
    form = admin_client.get(revise(range(20, 60))).context["adminform"].form
    assert listed() == (list(range(60, 40, -1)), True)
    assert listed("?revision=40") == (list(range(40, 20, -1)), True)
    offered = [number for number, _ in form.fields["restore"].choices]
    assert offered == ["", *map(str, range(59, 10, -1))]
