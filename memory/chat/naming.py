"""Which stored things a member's words name, and where one request ends and the next begins."""

import functools
import re
from collections.abc import Collection, Iterator

from holistic.llm.actions import Place
from holistic.safety.screen.passages import sentences
from holistic.safety.screen.phrases import plain
from holistic.text.words import QUOTED, stems
from memory.chat.wordings import in_any_language, languages

# The lists of phrases that name a place. A "schedule" may be any place that has times.
PLACES_NAMED: dict[str, list[Place]] = {
    "checklist": ["checklist"],
    "calendar": ["calendar"],
    "plan": ["plan"],
    "habits": ["habits"],
    "schedule": ["calendar", "plan", "habits"],
}
_JOINT = re.compile(
    r"[,;:]\s+(?:(?:and|but|so)\s+)?|\s(?:and|but|so|because|since|-|\u2013|\u2014)\s+", re.I
)


def clauses(message: str) -> Iterator[str]:
    """ "Add milk and eggs" is one, and "Add milk and forget my age" is two."""
    for sentence in sentences(message):
        start, hidden = 0, QUOTED.sub(lambda found: "x" * len(found[0]), sentence)
        for joint in _JOINT.finditer(hidden):
            before, after = hidden[start : joint.start()], hidden[joint.end() : joint.end() + 80]
            goes_on = "," not in joint[0] and in_any_language("own_errand", plain(before))
            if not goes_on and in_any_language("opens_clause", plain(after)):
                yield sentence[start : joint.start()]
                start = joint.end()
        yield sentence[start:]


def places_in(text: str) -> list[Place]:
    words = plain(QUOTED.sub("x", text))
    named = (each for kind, each in PLACES_NAMED.items() if in_any_language(kind, words))
    return list(dict.fromkeys(place for each in named for place in each))


def topic_of(text: str) -> frozenset[str]:
    """The stems that say what it is about: "gas" and "bill" for "Tick off my gas bill"."""
    return _stems(_without(text, "spared", *PLACES_NAMED, "small_words"))


def named_in(text: str, titles: Collection[str], *, is_aside: bool = False) -> list[list[str]]:
    """A list for each thing that the text names. One of several titles means that it is unclear.

    A title is named if the text has all of its main words, or has no main word that it lacks.
    An aside, such as "I have enough paint", may be about more than the thing.
    """
    text = _without(text.replace(", ", " and "), "spared")
    pieces = {text, *text.split(" and ")}
    found: dict[frozenset[str], dict[str, bool]] = {}
    for said, topic, main in ((_stems(each), topic_of(each), _main(each)) for each in pieces):
        for title in titles:
            whole = _stems(plain(title))
            if not (topic or said) & whole:
                continue
            # Of a fact's "key: value", the key alone is not enough: there are other allergies.
            value = title.partition(": ")[2] or title
            is_whole = (_main(value) or whole) <= said
            # "Call Mum" is named by "Mum", but not by "Visit Mum" or "Flowers for Mum".
            unsaid, other = topic_of(value) - said, (topic - main if is_aside else topic) - whole
            if (is_whole or (main and main <= whole)) and not (unsaid and other):
                found.setdefault(said & (topic_of(title) or whole), {})[title] = is_whole
    return [
        [title for title, is_whole in group.items() if is_whole or not any(group.values())]
        for shared, group in sorted(found.items(), key=lambda each: [*each[1]])
        if not any(shared < other for other in found)
    ]


def is_object_of(text: str, title: str) -> bool:
    """ "I took my pills with breakfast" names breakfast, but is about the pills."""
    pieces = plain(text.replace(", ", " and ")).split(" and ")
    parts = (map(topic_of, _without(each, "relates").split("_")) for each in pieces)
    return any(next(filter(None, each), frozenset()) & _stems(plain(title)) for each in parts)


def _main(text: str) -> frozenset[str]:
    return _stems(_without(text, *PLACES_NAMED, "small_words", "general_words")) or topic_of(text)


def _without(text: str, *kinds: str) -> str:
    words = plain(text)
    for kind in kinds:
        for language in languages():
            words = language.without(kind, words)
    return words


def _stems(words: str) -> frozenset[str]:
    return frozenset(_same().get(each, each) for each in stems(words))


@functools.cache
def _same() -> dict[str, str]:
    groups = [stems(group) for language in languages() for group in language.same]
    return {each: group[0] for group in groups for each in group}
