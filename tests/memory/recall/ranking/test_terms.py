from datetime import date

import pytest

from memory.recall.ranking.dates import named_periods
from memory.recall.ranking.terms import search_words, topic_of


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("She went running", "goes RUN"),
        ("Café crème", "cafe creme"),
        ("ＹＯＧＡ", "yoga"),
        ("у меня аллергия", "аллергии"),
        ("ёлка", "елки"),
        ("والمدرسة", "مَدْرَسَة"),
    ],
)
def test_forms_of_a_word_meet(one, other):
    assert topic_of(one) == topic_of(other) != set()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("吃花生 yoga课", ["吃", "花", "生", "吃花", "花生", "yoga", "课"]),
        ("मुझे दौड़ना", ["मुझे", "दौड़ना"]),
        ('"knee" -pain* (a|b) %_', ["knee", "pain", "a", "b"]),
    ],
)
def test_words(text, expected):
    assert search_words(text) == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("on 8 may, 2023", [("2023-05-08", "2023-05-08")]),
        ("may 8th 2023", [("2023-05-08", "2023-05-08")]),
        ("2023-05-08", [("2023-05-08", "2023-05-08")]),
        ("2023年5月", [("2023-05-01", "2023-05-31")]),
        ("sept 2023", [("2023-09-01", "2023-09-30")]),
        ("in february", [("2023-02-01", "2023-02-28"), ("2024-02-01", "2024-02-29")]),
        ("during 2022", [("2022-01-01", "2022-12-31")]),
        ("yesterday", [("2024-03-09", "2024-03-09")]),
        ("i may march", []),
        ("31 june 2023 or 2023-99", []),
    ],
)
def test_named_periods(query, expected):
    periods = named_periods(query, years=range(2023, 2025), today=date(2024, 3, 10))
    assert [(str(first), str(last)) for first, last in periods] == expected
