import pytest

from memory.models.keys import normalize_key, snake_key


@pytest.mark.parametrize(
    "key", ["favourite_food", " Favourite  Food ", "FAVOURITE-FOOD", "favouriteFood"]
)
def test_spellings_of_a_key_agree(key):
    assert (normalize_key(key), snake_key(key)) == ("favouritefood", "favourite_food")


def test_other_symbols_tell_keys_apart():
    assert [normalize_key(key) for key in ("C++", "C#", "过敏")] == ["c++", "c#", "过敏"]


@pytest.mark.parametrize(
    ("tool", "refusal"),
    [
        ("store_user_info", "A key needs a letter or a digit."),
        ("store_character_info", "Give a short key with a letter or digit in it."),
    ],
)
def test_punctuation_alone_is_no_key(api, tool, refusal):
    def errors(key):
        fact = {"category": "preference", "key": key, "value": "tea"}
        return api.post(f"/api/user/ada/tools/{tool}", fact).json().get("errors")

    assert [errors(key) for key in ("?", "-", "(+)", "。")] == [{"key": [refusal]}] * 4
    assert [errors(key) for key in ("tea?", "茶", "5", "🍵")] == [None] * 4
