import pytest

from routines.constraints.words import split


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Peanut 🥜 butter", ["peanut", "butter"]),
        ("Don\u2019t eat Zoë's pe\u200banuts - or", ["dont", "eat", "zoe", "peanuts", "-", "or"]),
        ("nut- and egg-free.", ["nut", "free", "and", "egg", "free", "."]),
        ("अंडा अंडे", ["अ", "ड", "अ", "ड"]),
    ],
)
def test_split(text, expected):
    assert split(text) == expected
