"""Whole-word matching that ignores case, accents and regular inflection."""

from collections import defaultdict
from collections.abc import Iterable

from holistic.text.words import stems


class Keywords:
    """A list of words and phrases. Spellings of one keyword ("nut", "Nuts") count once."""

    def __init__(self, keywords: Iterable[str]) -> None:
        self._by_first: defaultdict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        for keyword in keywords:
            if phrase := stems(keyword):
                self._by_first[phrase[0]].setdefault(phrase, keyword)

    def __bool__(self) -> bool:
        return bool(self._by_first)

    def hits(self, text: tuple[str, ...]) -> list[str]:
        """The keywords that occur in `stems(text)`, in order of first occurrence."""
        found = (
            keyword
            for at, first in enumerate(text)
            if first in self._by_first
            for phrase, keyword in self._by_first[first].items()
            if text[at : at + len(phrase)] == phrase
        )
        return list(dict.fromkeys(found))
