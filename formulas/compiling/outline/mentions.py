"""Finds the defined values that a phrase names, as "severe firsthand incidents" names two."""

from collections import Counter
from dataclasses import dataclass

from formulas.compiling.outline.draft import PolicyDraft
from formulas.compiling.outline.policy import Is, Match, Term, Value
from formulas.compiling.outline.words import NEGATIONS, SMALL_WORDS, bare, content, stems

# Words that only say that a document tells of something.
_VERBS = frozenset(
    stems(
        "report describe mention say state note show record log file occur happen find found "
        "raise receive exist observe indicate involve include contain rate mark label classify "
        "after during"
    )
)
TELLING = _VERBS | frozenset(
    stems(
        "document review account entry item case instance event incident explicit total "
        "either both type level status separate different distinct"
    )
)
_YES = frozenset(stems("yes true"))
_TURNS = NEGATIONS | frozenset(
    stems("or unless except excluding but until before despite least most")
)


@dataclass(frozen=True)
class Mentions:
    match: Match
    # The phrase's own words that the values don't account for.
    unexplained: list[str]


@dataclass(frozen=True)
class _Hit:
    term: Term
    value: Value
    places: frozenset[int]
    strength: tuple[int, int, bool]


def key_words(values: list[str]) -> dict[str, set[str]]:
    """What tells each value from the others: "mild" for "Mild incident"."""
    words = {value: content(bare(value)) or set(stems(value)) for value in values}
    uses = Counter(word for found in words.values() for word in found)
    shared = {word for word, count in uses.items() if count > max(1, len(values) / 2)}
    nouns = Counter(word for value in values for word in stems(bare(value))[-1:])
    shared |= {noun for noun, count in nouns.items() if count > 1 and {noun} not in words.values()}
    return {
        value: found - shared if found - shared - NEGATIONS else found
        for value, found in words.items()
    }


def find_mentions(draft: PolicyDraft, phrase: str, line: int) -> Mentions:
    words = stems(phrase)
    hits = _strongest([hit for term in draft.terms_near(phrase) for hit in _hits(term, words)])
    taken = {place for hit in hits for place in hit.places}
    match = []
    explained = draft.subject | TELLING | SMALL_WORDS
    for term in {hit.term.name: hit.term for hit in hits}.values():
        own = [hit for hit in hits if hit.term is term]
        before = min(place for hit in own for place in hit.places) - 1
        negated = before >= 0 and before not in taken and words[before] in NEGATIONS
        taken |= {before} if negated else set()
        values = tuple(dict.fromkeys(hit.value for hit in own))
        match.append(Is(term.name, values, line, negated))
        meanings = [f"{value} {term.values.get(str(value), '')}" for value in values]
        explained |= content(" ".join([term.label, term.description, *meanings]))
    owners = {place: hit.term.name for hit in hits for place in hit.places}
    unexplained = [
        word
        for place, word in enumerate(words)
        if place not in taken
        and (word not in explained or word in _TURNS - {"or"} or _splits(words, place, owners))
    ]
    return Mentions(tuple(match), _without_noun(unexplained, words, taken))


def _without_noun(unexplained: list[str], words: list[str], taken: set[int]) -> list[str]:
    """The noun that the values qualify, or that opens the phrase, is only what a row is called."""
    if len(unexplained) == 1 and unexplained[0] not in _TURNS:
        place = words.index(unexplained[0])
        ends_phrase = set(words[place + 1 : place + 2]) <= _VERBS | SMALL_WORDS
        if ends_phrase and set(range(place)) <= taken | _links(words):
            return []
    return unexplained


def _links(words: list[str]) -> set[int]:
    return {place for place, word in enumerate(words) if word in SMALL_WORDS}


def _splits(words: list[str], place: int, owners: dict[int, str]) -> bool:
    """Whether this is an "or" that does more than join two values of one term."""
    if words[place] != "or":
        return False
    before = [owners[other] for other in sorted(owners) if other < place]
    after = [owners[other] for other in sorted(owners) if other > place]
    return not (before and after and before[-1] == after[0])


def _hits(term: Term, words: list[str]) -> list[_Hit]:
    present = set(words)
    label = content(bare(term.label))
    named = len((label - TELLING) & present)
    hits = []
    for value, key in key_words(list(term.values)).items():
        whole = content(bare(value))
        if key and key <= present and (named or not key <= TELLING | SMALL_WORDS | _YES):
            places = _places(words, key) | _beside(words, whole - key, _places(words, key))
            if not key & NEGATIONS or max(places) - min(places) <= len(places):
                hits.append(_Hit(term, value, places, (len(key), named, True)))
    label = label - TELLING or label
    if not hits and label and label <= present and (implied := term.affirming):
        hits.append(_Hit(term, implied, _places(words, label), (len(label), 0, False)))
    return hits


def _places(words: list[str], wanted: set[str]) -> frozenset[int]:
    return frozenset(words.index(word) for word in wanted)


def _beside(words: list[str], wanted: set[str], places: frozenset[int]) -> frozenset[int]:
    return frozenset(p for p, word in enumerate(words) if word in wanted and p - 1 in places)


def _strongest(hits: list[_Hit]) -> list[_Hit]:
    """Each word names one value. A word that fits two terms equally well names neither."""
    kept = [
        hit for hit in hits if not any(other is not hit and _outranks(other, hit) for other in hits)
    ]
    return sorted(kept, key=lambda hit: min(hit.places))


def _outranks(other: _Hit, hit: _Hit) -> bool:
    if other.places & hit.places:
        return other.strength >= hit.strength
    # In "excellent romantic ambiance", "romantic" describes the ambiance and names nothing else.
    return (
        other.term is not hit.term
        and other.strength[1] > hit.strength[1] == 0
        and isinstance(hit.value, str)
        and content(hit.value) <= content(other.term.description)
    )
