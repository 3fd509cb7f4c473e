from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from django.db import connection

from holistic.errors import Invalid
from memory.character.arcs import ongoing_arcs
from memory.character.backstory import promote
from memory.character.selection import assign_character, default_character
from memory.models import Arc, Character, CharacterFact, ChecklistItem, Relationship, Story
from tests.support.chat import use

NOW = datetime(2027, 1, 11, tzinfo=UTC)
arc = partial(use, "manage_narrative_arc", arc_key="First race")
story = partial(use, "manage_story_retelling", story_key="lost-kite")
recall_story = partial(use, "recall_story", story_key="Lost Kite")
task = partial(use, "task_action")
relate = partial(use, "manage_dynamic_relationship", person_key="Oskar")
remember = partial(use, "store_character_info", category="detail")


def test_a_character_fact_is_one_members_until_it_is_promoted(ada, bob):
    remember(ada, key="Home town", value="Leeds")
    remember(ada, key="home_town", value="York")
    assert remember(bob, key="home town", value="Bath").ok
    promote(CharacterFact.objects.get(member=ada))
    refused = remember(bob, key="hometown", value="Hull")
    assert (refused.ok, refused.message.split()[-1]) == (False, "York")
    assert remember(bob, key="home town", value="york").ok


def test_an_arc_runs_until_it_ends(ada, bob):
    arc(ada, action="create", arc_title="A 5k", initial_event="Signed up")
    assert not arc(ada, action="create", arc_title="Again").ok
    assert not arc(bob, action="update", event="Not mine").ok
    arc(ada, action="update", event="Ran 3k")
    assert arc(ada, action="resolve", resolution="Finished").data == {
        "arc_key": "first_race",
        "title": "A 5k",
        "status": "resolved",
        "events": ["Signed up", "Ran 3k"],
        "outcome": "Finished",
    }
    assert not arc(ada, action="abandon", reason="Too late").ok


def test_moving_a_shared_arc_moves_it_for_one_member(ada, bob):
    arc(ada, action="create", initial_event="Signed up")
    promote(Arc.objects.get())
    assert arc(bob, action="abandon", reason="Rain").data["events"] == ["Signed up"]
    ongoing = partial(ongoing_arcs, character=default_character())
    assert (len(ongoing(member=ada)), len(ongoing(member=bob))) == (1, 0)


def test_a_story_may_be_retold_after_thirty_days(ada, bob):
    assert recall_story(ada).data["status"] == "unknown"
    assert not story(ada, action="mark_told").ok
    story(ada, action="create_story", summary="It flew off", key_details=["red", "in May"])
    assert not story(ada, action="create_story", summary="It was blue").ok
    assert [recall_story(m).data["status"] for m in (ada, bob)] == ["untold", "unknown"]
    story(ada, NOW, action="mark_told")
    later = [recall_story(ada, NOW + timedelta(days=days)).data for days in (29, 30)]
    assert [each["status"] for each in later] == ["too_soon", "may_retell"]
    assert later[1]["key_details"] == ["red", "in May"]
    promote(Story.objects.get())
    assert [recall_story(m).data["times_told"] for m in (ada, bob)] == [1, 0]


def test_another_character_has_other_stories(ada):
    story(ada, action="create_story", summary="It flew off")
    assign_character(member=ada, character=Character.objects.create(name="Kit", persona="Brisk."))
    assert recall_story(ada).data["status"] == "unknown"


def test_relationship_scores_stop_at_their_limits(ada, bob):
    changes = {"warmth_change": 10**30, "trust_change": -70, "familiarity_change": -1}
    relate(ada, action="update_relationship", relationship_status="close", **changes)
    relate(ada, action="log_event", event="Lent a ladder", sentiment="positive")
    relate(ada, action="update_user_feeling", warmth_change=-5, familiarity_change=120)
    assert relate(ada, action="mention_to_user").data == {
        "person_key": "oskar",
        "status": "close",
        "warmth": 45,
        "trust": -50,
        "familiarity": 100,
        "mentions": 1,
    }
    assert Relationship.objects.get().events.get().text == "Lent a ladder"
    assert relate(bob, action="mention_to_user").data["warmth"] == 0


def test_the_checklist_changes_only_the_one_item_meant(ada, bob):
    for text in ["Call mum", "call  MUM", "Call mum's doctor", "Book brunch", "买牛奶"]:
        task(ada, action="create", task_text=text)
    ambiguous = task(ada, action="complete", task_text="call")
    assert (ambiguous.ok, ambiguous.data) == (
        False,
        {"candidates": ["Call mum", "Call mum's doctor"]},
    )
    assert not task(ada, action="delete", task_text="run").ok
    assert not task(bob, action="delete", task_text="Book brunch").ok
    assert task(ada, action="complete", task_text="call mum").ok
    assert task(ada, action="delete", task_text="牛奶").ok
    assert [(t["text"], t["completed"]) for t in task(ada, action="list").data["tasks"]] == [
        ("Call mum's doctor", False),
        ("Book brunch", False),
        ("Call mum", True),
    ]


def test_completing_an_item_twice_does_not_complete_its_neighbour(ada):
    for text in ["Call mum", "Call mum about Sunday"]:
        task(ada, action="create", task_text=text)
    for _ in range(2):
        task(ada, action="complete", task_text="Call mum")
    assert ChecklistItem.objects.get(completed_at=None).text == "Call mum about Sunday"


@pytest.mark.parametrize(
    ("call", "field"),
    [
        (partial(task, action="create"), "task_text"),
        (partial(task, action="create", task_text="a\0b"), "task_text"),
        (partial(relate, action="log_event"), "event"),
        (partial(story, action="create_story"), "summary"),
        (partial(remember, key="--", value="x"), "key"),
    ],
)
def test_an_action_names_the_argument_that_it_lacks(ada, call, field):
    with pytest.raises(Invalid) as refusal:
        call(ada)
    assert list(refusal.value.errors) == [field]


@pytest.mark.django_db(transaction=True)
def test_writes_at_once_lose_nothing_and_double_nothing(ada):
    def write(_):
        try:
            relate(ada, action="update_relationship", trust_change=1)
            remember(ada, key="tea", value="mint")
            task(ada, action="create", task_text="Stretch")
            return arc(ada, action="create").ok
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(write, range(6))) == 1
    assert Relationship.objects.get().trust == 6
    assert (Character.objects.count(), ChecklistItem.objects.count()) == (1, 1)
    assert CharacterFact.objects.filter(member=ada).count() == 1
