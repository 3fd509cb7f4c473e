"""Each documented limit, at its edge and far past it."""

from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.harness.replies import Call
from holistic.llm.tool_results import MAX_RESULT_CHARACTERS
from memory.chat import checklist, news, starting
from memory.chat.response_fields import read_response
from memory.chat.whiteboard import MAX_POINTS, MAX_SHAPES
from memory.facts import extraction_job
from memory.messages.editing import add_message
from memory.messages.importing import MAX_MESSAGES
from memory.models import NewsFeed
from memory.models.facts import MAX_KEY, MAX_VALUE
from memory.models.messages import MAX_LABEL, MAX_TEXT
from memory.recall.search import MAX_QUERY
from tests.support.chat import calls, chat, respond, use
from tests.support.site import Page

pytestmark = pytest.mark.usefixtures("no_embeddings")

NOW = datetime(2026, 6, 1, tzinfo=UTC)
MESSAGE = {"text": "knee", "sent_at": "2023-05-08T09:00:00Z"}
FACT = {"category": "context", "key": "goal", "value": "swim"}
POINT = {"x": 1, "y": 1}


def message_with(field):
    return lambda n: {"messages": [MESSAGE | {field: "x" * n}]}


@pytest.mark.parametrize(
    ("route", "body", "limit"),
    [
        ("chat", lambda n: {"message": "x" * n}, MAX_TEXT),
        ("messages", lambda n: {"messages": [MESSAGE] * n}, MAX_MESSAGES),
        ("messages", message_with("text"), MAX_TEXT),
        ("messages", message_with("external_id"), MAX_LABEL),
        ("messages", message_with("conversation"), MAX_LABEL),
        ("messages", message_with("speaker"), MAX_LABEL),
        ("tools/store_user_info", lambda n: FACT | {"key": "x" * n}, MAX_KEY),
        ("tools/store_user_info", lambda n: FACT | {"value": "x" * n}, MAX_VALUE),
        ("tools/recall_memory", lambda n: {"query": "x" * n}, MAX_QUERY),
    ],
)
def test_sizes_in_a_request(api, model, route, body, limit):
    assert api.post(f"/api/user/ada/{route}", body(limit)).status_code in (200, 202)
    assert api.post(f"/api/user/ada/{route}", body(limit * 10)).status_code == 400


@pytest.mark.parametrize(("year", "status"), [(1000, 400), (1971, 202), (2199, 202), (9000, 400)])
def test_the_years_of_a_message(api, year, status):
    body = {"messages": [MESSAGE | {"sent_at": f"{year}-06-01T00:00:00Z"}]}
    assert api.post("/api/user/ada/messages", body).status_code == status


def test_the_longest_query_gets_two_hundred_results_at_most(api):
    api.job("/api/user/ada/messages", {"messages": [MESSAGE] * 300})
    query = " ".join(["knee", *map(str, range(MAX_QUERY))])[:MAX_QUERY]
    answer = api.get("/api/user/ada/recall", {"q": query, "limit": 10**6})
    assert len(answer.json()["results"]) == 200


@pytest.mark.parametrize(("size", "status"), [(100, 202), (10_000, 413)])
def test_the_size_of_an_upload(api, model, monkeypatch, size, status):
    monkeypatch.setattr(starting, "MAX_FILE_BYTES", 100)
    body = {"file": SimpleUploadedFile("board.png", b"\x89PNG".ljust(size))}
    assert api.post("/api/user/ada/chat", body, format="multipart").status_code == status


@pytest.mark.parametrize(
    ("shapes", "limit"),
    [
        (lambda n: [{"shape": "point", **POINT}] * n, MAX_SHAPES),
        (lambda n: [{"shape": "path", "points": [POINT] * n}], MAX_POINTS),
    ],
)
def test_the_size_of_a_drawing(shapes, limit):
    def refused(n):
        given = {"whiteboard_action": {"type": "draw", "draw_shapes": shapes(n)}}
        return [warning.field for warning in read_response("Look.", given).warnings]

    assert (refused(limit), refused(limit * 10)) == ([], ["whiteboard_action"])


def test_a_full_checklist_takes_no_more(ada, monkeypatch):
    monkeypatch.setattr(checklist, "MAX_OPEN_ITEMS", 2)
    added = [use("task_action", ada, action="create", task_text=f"Task {n}").ok for n in range(5)]
    assert added == [True, True, False, False, False]


def test_the_model_reads_the_start_of_a_long_result_and_the_caller_all(api, model, ada):
    for number in range(30):
        use("store_user_info", ada, category="context", key=f"k{number}", value="x" * MAX_VALUE)
    model.script(calls(Call("recall_user_info", {"category": "all"})), respond())
    assert len(chat(api)["tool_calls"][0]["data"]["facts"]) == 30
    assert len(model.requests[-1].messages[-1]["content"]) == MAX_RESULT_CHARACTERS


@pytest.mark.parametrize(
    ("limit", "value", "headlines", "cause"),
    [
        ("MAX_FEED_BYTES", 10_000, 5, ""),
        ("MAX_FEED_BYTES", 100, 0, "larger than 100 bytes"),
        ("FEED_SECONDS", 0.05, 0, "took more than"),
    ],
)
def test_the_limits_of_a_feed(site, monkeypatch, limit, value, headlines, cause):
    items = b"<item><title>Naps</title></item>" * 50
    feed = (b'<rss version="2.0"><channel>' + items + b"</channel></rss>").ljust(10_000)
    site.pages["/"] = Page(feed, delay=0.5 if limit == "FEED_SECONDS" else 0)
    monkeypatch.setattr(news, limit, value)
    found, problems = news.fetch_headlines([NewsFeed(name="Sleep", url=site.url)])
    assert (len(found), len(problems)) == (headlines, bool(cause))
    assert all(cause in problem.detail for problem in problems)


@pytest.mark.parametrize(("length", "asked"), [(4_000, 1), (MAX_TEXT, 2)])
def test_the_text_in_one_extraction_call(ada, model, length, asked):
    for _ in range(2):
        message = add_message(member=ada, role="user", text="x" * length, sent_at=NOW)
        extraction_job.mark_for_extraction(message)
    model.default = {"facts": []}
    extraction_job.extract_facts(ada)
    assert len(model.requests) == asked
