"""Keys match whatever their case, spacing or separator."""

import re
import unicodedata

_SEPARATORS = re.compile(r"[\s_./:\-\u2010-\u2015]+")


def normalize_key(text: str) -> str:
    """The one form of "Favourite food", "favourite_food" and "favouriteFood". Not for display."""
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", text).casefold())


def snake_key(text: str) -> str:
    """A readable form to store: each of those three gives "favourite_food"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", text))
    return _SEPARATORS.sub("_", spaced.casefold()).strip("_")


def names_something(key: str) -> bool:
    """Whether it has a letter, a digit or an emoji."""
    return any(each.isalnum() or unicodedata.category(each) == "So" for each in key)
