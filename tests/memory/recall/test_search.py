from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.db import connection
from django.utils import timezone

from holistic.accounts.models import Member
from holistic.jobs.models import Job
from holistic.llm import embeddings
from holistic.llm.tools import ToolContext, call_tool
from memory.messages.editing import add_message
from memory.messages.embeddings import embed_backlog, embed_messages
from memory.models import Message
from memory.recall import index_cache
from tests.support.api import Api
from tests.support.queries import queries_for

pytestmark = pytest.mark.usefixtures("no_embeddings")

START = datetime(2023, 5, 8, 22, 30, tzinfo=UTC)
PETS = ("beagle", "dog")


def embed_by_topic(monkeypatch):
    """Stands in for the embedding model: a text is about pets, or it is not."""

    def embed(texts):
        topics = [int(any(word in text for word in PETS)) for text in texts]
        return np.eye(2, embeddings.DIMENSIONS, dtype=np.float32)[topics]

    monkeypatch.setattr(embeddings, "embed", embed)
    for name in ("unavailable", "await_model"):
        monkeypatch.setattr(embeddings, name, lambda: None)


def body(*texts):
    return {
        "messages": [
            {
                "external_id": f"m{number}",
                "speaker": "Ada",
                "role": "user",
                "text": text,
                "sent_at": (START + timedelta(minutes=number)).isoformat(),
            }
            for number, text in enumerate(texts)
        ]
    }


def say(member, text, day=0):
    return add_message(member=member, role="user", text=text, sent_at=START + timedelta(day))


def found(api, query, member="ada"):
    response = api.get(f"/api/user/{member}/recall", {"q": query})
    assert response.status_code == 200, response.content
    return [hit["text"] for hit in response.json()["results"]]


def test_imported_messages_are_listed_and_found(api, model):
    job = api.job("/api/user/new/messages", body("Good morning", "My knee hurts"))
    assert job["result"] == {"imported": 2, "skipped": 0}
    listed = api.get("/api/user/new/messages").json()["results"]
    assert [row["external_id"] for row in listed] == ["m0", "m1"]
    answer = api.get("/api/user/new/recall", {"q": "knees", "limit": 1}).json()
    assert answer["results"][0].pop("score") > 0
    del listed[1]["conversation"]
    assert answer == {
        "results": [listed[1]],
        "words_only": "Embeddings are turned off by HOLISTIC_EMBEDDINGS.",
    }
    assert model.requests == []
    assert Job.objects.get().input == {}


def test_a_repeated_external_id_adds_nothing(api):
    api.job("/api/user/ada/messages", body("one"))
    again = body("changed", "two")
    again["messages"].append(again["messages"][1])
    assert api.job("/api/user/ada/messages", again)["result"] == {"imported": 1, "skipped": 2}
    assert api.job("/api/user/bob/messages", body("his"))["result"]["imported"] == 1
    assert sorted(Message.objects.values_list("text", flat=True)) == ["his", "one", "two"]


def test_an_import_takes_loose_but_clear_input(api, ada):
    loose = {"external_id": 7, "speaker": None, "role": "User", "text": "x"}
    api.job("/api/user/ada/messages", {"messages": [{**loose, "sent_at": "2023-05-08 12:00"}]})
    saved = Message.objects.values_list("external_id", "role", "sent_at").get()
    assert saved == ("7", "user", datetime(2023, 5, 8, 10, tzinfo=UTC))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("text", " "),
        ("text", None),
        ("text", "a\0b"),
        pytest.param("text", "x" * 20_001, id="long"),
        ("role", "robot"),
        ("sent_at", "last week"),
        ("sent_at", "2023"),
        ("sent_at", "9999-12-31T23:59:59-10:00"),
    ],
)
def test_a_bad_message_is_named_and_nothing_is_stored(api, field, value):
    given = body("fine", "also fine")
    given["messages"][1][field] = value
    response = api.post("/api/user/ada/messages", given)
    assert (response.status_code, list(response.json()["errors"])) == (400, [f"messages.1.{field}"])
    assert (Message.objects.count(), Job.objects.count()) == (0, 0)


def test_too_many_messages_are_refused(api):
    response = api.post("/api/user/ada/messages", body(*["x"] * 5_001))
    assert (response.status_code, list(response.json()["errors"])) == (400, ["messages"])


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ("我对什么过敏？", ["今天天气很好，你呢？", "我对花生过敏。", "周末我去爬山了。"]),
        ("На что у меня аллергию нашли?", ["Как дела?", "У меня аллергия на орехи.", "Я бегаю."]),
        ("ما هي الحساسية عندي؟", ["كيف حالك؟", "لدي حساسية من الفول السوداني", "أحب السباحة"]),
    ],
)
@pytest.mark.parametrize("with_model", [False, True])
def test_recall_in_other_scripts(api, monkeypatch, query, texts, with_model):
    if with_model:
        embed_by_topic(monkeypatch)
    api.job("/api/user/ada/messages", body(*texts))
    assert found(api, query)[0] == texts[1]


@pytest.mark.parametrize("query", ['"knee', "-knee", "knee* AND (", "NOT knee", "text:knee%_\\"])
def test_operators_are_only_words(api, ada, query):
    say(ada, "My knee hurts")
    say(ada, "Lunch", day=1)
    assert found(api, query) == ["My knee hurts"]


@pytest.mark.parametrize("asked", [{}, {"q": " "}, {"q": "x" * 2_001}, {"q": "x", "limit": 0}])
def test_a_bad_query_is_refused(api, ada, asked):
    assert api.get("/api/user/ada/recall", asked).status_code == 400


def test_nobody_reaches_another_members_messages(api, ada, bob):
    his = say(bob, "My knee hurts")
    assert (found(api, "knee", "bob"), found(api, "knee")) == (["My knee hurts"], [])
    hers = Api(member=ada)
    answers = [
        hers.get("/api/user/bob/recall?q=knee"),
        hers.get("/api/user/bob/messages"),
        hers.get(f"/api/messages/{his.pk}"),
        hers.delete(f"/api/messages/{his.pk}"),
    ]
    assert [answer.status_code for answer in answers] == [404] * 4


def test_a_warm_index_follows_changes_that_it_was_not_told_of(api, ada):
    first = say(ada, "knee one")
    second = say(ada, "knee two", day=1)
    assert set(found(api, "knee")) == {"knee one", "knee two"}
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM memory_message WHERE id = %s", [first.pk])
    say(ada, "knee three", day=2)
    assert set(found(api, "knee")) == {"knee two", "knee three"}
    assert api.delete(f"/api/messages/{second.pk}").status_code == 204
    assert found(api, "knee") == ["knee three"]
    assert index_cache.cache.get(ada).size == 1


def test_a_message_deleted_during_a_search_is_not_served(api, ada, monkeypatch):
    message = say(ada, "knee")

    def delete_meanwhile(texts):
        message.delete()

    monkeypatch.setattr(embeddings, "embed", delete_meanwhile)
    assert found(api, "knee") == []


def test_vectors_that_come_late_reach_a_warm_index(api, ada, monkeypatch):
    say(ada, "Rex is a beagle")
    assert found(api, "dog") == []
    embed_by_topic(monkeypatch)
    embed_backlog(timezone.now())
    assert found(api, "dog") == ["Rex is a beagle"]
    assert embed_messages(ada) == 0


def test_the_cache_drops_the_least_recently_used(ada, bob):
    say(ada, "knee")
    index = index_cache.index_for(ada)
    cache = index_cache.IndexCache(max_bytes=index.nbytes + 5_000)
    cache.put(ada, index)
    cache.put(bob, index)
    assert (cache.get(ada), cache.get(bob)) == (None, index)


def test_one_index_too_large_for_the_cache_is_kept_beside_it(ada, bob):
    say(ada, "knee")
    small = index_cache.index_for(ada)
    say(ada, "one more")
    large = index_cache.index_for(ada)
    cache = index_cache.IndexCache(max_bytes=small.nbytes + 5_000)
    cache.put(bob, small), cache.put(ada, large)
    assert (cache.get(ada), cache.get(bob)) == (large, small)
    cache.put(bob, large)
    assert (cache.get(ada), cache.get(bob), cache.nbytes) == (None, large, 0)


def test_building_an_index_drops_those_of_members_erased_elsewhere(ada, bob):
    say(ada, "knee"), say(bob, "knee")
    index_cache.index_for(ada)
    Member.objects.filter(pk=ada.pk).delete()
    assert index_cache.cache.get(ada) is not None
    index_cache.index_for(bob)
    assert index_cache.cache.get(ada) is None


@pytest.mark.parametrize("path", ["/api/user/ada/recall?q=knee", "/api/user/ada/messages"])
def test_queries_do_not_grow_with_rows(api, ada, path):
    say(ada, "knee")
    few = queries_for(api, path)
    say(ada, "knee"), say(ada, "knee")
    assert queries_for(api, path) == few


def test_last_week_in_an_old_message_is_dated_from_the_message(api, ada):
    api.job("/api/user/ada/messages", body("I ran a\nmarathon last week"))
    context = ToolContext(ada, timezone.now())
    result = call_tool("recall_memory", context, {"query": "marathon"})
    assert result.data["passages"] == ["[Tuesday 2023-05-09] Ada: I ran a marathon last week"]
    recent = call_tool("recall_memory", context, {"query": "marathon", "timeframe": "recent"})
    assert (recent.ok, recent.data["passages"]) == (True, [])
