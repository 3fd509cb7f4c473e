import pytest

from holistic.text.words import stem, stems, tokens, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't RUN_fast, Zoë!", ["don", "t", "run", "fast", "zoe"]),
        ("ＹＯＧＡ 5k 🥜", ["yoga", "5k", "🥜"]),
        ("yoga课程 मुझे", ["yoga", "课", "程", "मुझे"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_pairs_stay_within_one_stretch_of_a_script():
    assert words("花生a酱", pairs=True) == ["花", "生", "花生", "a", "酱"]


def test_tokens_keep_the_punctuation_that_is_asked_for():
    assert tokens("No 花生, (nuts)", punctuation="[,.]") == ["no", "花生", ",", "nuts"]


def test_stems_that_are_stored_as_hashes_stay_as_they_are():
    assert stems("allergies running 5ks орехи") == ("allergi", "run", "5ks", "орех")


def test_a_language_can_be_named():
    assert [stem(word, "english") for word in ("5miles", "орехи")] == ["5mile", "орехи"]
