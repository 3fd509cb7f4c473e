import pytest

from memory.keys import normalize_key, snake_key


@pytest.mark.parametrize(
    "key", ["favourite_food", " Favourite  Food ", "FAVOURITE-FOOD", "favouriteFood"]
)
def test_spellings_of_a_key_agree(key):
    assert (normalize_key(key), snake_key(key)) == ("favouritefood", "favourite_food")


def test_other_symbols_tell_keys_apart():
    assert [normalize_key(key) for key in ("C++", "C#", "过敏")] == ["c++", "c#", "过敏"]
