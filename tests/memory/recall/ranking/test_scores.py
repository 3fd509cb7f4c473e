import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from memory.recall.ranking import scores
from memory.recall.ranking.index import Index, IndexedMessage

START = datetime(2023, 5, 8, 12, tzinfo=UTC)
NOW = datetime(2024, 1, 1, tzinfo=UTC)


def message(number, text, *, day=0, speaker="Ana", conversation="", vector=None):
    return IndexedMessage(
        number, conversation, speaker, text, START + timedelta(day, number), vector
    )


def ranked(messages, query, *, vector=None, now=NOW, **narrowing):
    index = Index.empty().extended(messages)
    relevance = scores.gather(index, query, vector=vector, now=now, **narrowing)
    return [number for number, _ in scores.best(index, scores.weigh(relevance), 10)]


def test_an_answer_is_found_through_its_question():
    talk = [
        message(1, "Nice weather."),
        message(2, "Which instrument are you learning?"),
        message(3, "The cello."),
        message(4, "Good night.", day=1),
    ]
    assert ranked(talk, "instrument") == [2, 3, 1]


def test_words_do_not_spread_between_conversations():
    talk = [message(1, "My knee?", conversation="a"), message(2, "Lunch.", conversation="b")]
    assert ranked(talk, "knee") == [1]


def test_a_name_picks_the_speaker_and_not_who_is_addressed():
    talk = [message(1, "I swim a lot", speaker="Ben"), message(2, "Ben, I swim too", day=1)]
    assert ranked(talk, "Does Ben swim?") == [1, 2]
    assert ranked(talk, "Does Ana swim?") == [2, 1]


def test_a_named_date_is_reckoned_in_the_members_zone():
    talk = [message(1, "I ran", day=0), message(2, "I ran", day=40), message(3, "I ran", day=80)]
    assert ranked(talk, "run in June") == [2, 1, 3]
    assert ranked(talk, "10 May 2023") == []
    assert ranked(talk, "10 May 2023", now=NOW.astimezone(ZoneInfo("Pacific/Auckland"))) == [1]


def test_asking_when_prefers_a_message_that_says_when():
    talk = [message(1, "I love to hike"), message(2, "I hiked on Friday", day=1)]
    assert ranked(talk, "When did I hike?") == [2, 1]


def test_meaning_finds_a_message_that_shares_no_word():
    pets, taxes = np.eye(2, 384, dtype=np.float32)
    talk = [message(1, "Rex is a beagle", vector=pets), message(2, "Taxes", day=1, vector=taxes)]
    assert ranked(talk, "dog", vector=pets) == [1]
    assert ranked(talk, "dog") == []


def test_a_message_left_out_lends_nothing_to_its_neighbours():
    talk = [message(1, "knee pain"), message(2, "Hello", day=9), message(3, "my knee", day=9)]
    assert ranked(talk, "knee", exclude=[3]) == [1]
    assert ranked(talk, "pain", since=START + timedelta(1)) == []


@pytest.mark.parametrize(("query", "expected"), [("the who", [1]), ("", []), ("*?", [])])
def test_queries_with_no_topic(query, expected):
    assert ranked([message(1, "I saw The Who"), message(2, "...", day=1)], query) == expected


def test_an_index_grown_in_any_order_ranks_as_one_built_at_once():
    chance = random.Random(5)
    words = ["knee", "swim", "sleep", "tea", "work?", "Friday"]
    talk = [
        message(
            n, " ".join(chance.choices(words, k=3)), day=n // 9, conversation=chance.choice("ab")
        )
        for n in range(1, 61)
    ]
    grown = Index.empty()
    for one in chance.sample(talk, len(talk)):
        grown = grown.extended([one])
    results = [
        scores.best(index, scores.weigh(scores.gather(index, "knee tea", vector=None, now=NOW)), 60)
        for index in (grown, Index.empty().extended(talk))
    ]
    assert results[0] == results[1] != []
