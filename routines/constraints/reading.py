"""What a constraint rules out: the groups that it names, and its own words where it names none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from routines.constraints.groups import GroupIndex
from routines.constraints.words import split, stem, stems

_CLAUSE_BREAK = re.compile(r"[,;.:()\n]|\bbut\b", re.IGNORECASE)
_ITEM_BREAK = re.compile(
    r"[/&+|\u2013\u2014]|\s-\s|\b(?:and|or|nor|also|plus|as well as|along with)\b", re.IGNORECASE
)
_PERMITS = re.compile(
    r"\s*(?:(?:still )?eats|can (?:only |still )?(?:eat |have |do )?|(?:fine|ok|okay) with"
    r"|not allergic to)",
    re.IGNORECASE,
)
# "Must fetch the kids at 3" rules nothing out, least of all a task to fetch the kids.
_APPOINTMENT = re.compile(r"\b(?:must|(?:has|have|needs?) to)\b.*\b(?:at|by) \d", re.IGNORECASE)
_FORBIDS = frozenset(stems("no not never avoid stop quit without free off away"))
_ALLOWED = re.compile(r"\b(?:is|are) (?:fine|ok|okay)\s*$", re.IGNORECASE)
# Beside a group, only an item this short is another thing to avoid. A longer one is commentary.
LONGEST_EXTRA_ITEM = 2

_EMPTY = frozenset(
    stems("""
    a about after ago all always am an any anything are as at bad badly be because been before
    being by can cannot cant cause could did do does doesnt dont due during each ever every for from
    get give go had has have he her him his i if im in into is it its just last least less like
    make me more most much must my need never no none not now of off on once one only other our out
    over per please pm really right left she should since so some still such take than that the
    their them they thing this to too two under until up upon us use very want was we were what when
    which while who will with within without wont would yes you your true false user member
    allergy allergic allergen intolerance intolerant sensitive sensitivity reaction react severe
    mild moderate serious strict chronic acute old recent current temporary anaphylaxis anaphylactic
    avoid avoidance dislike hate refuse unable stop quit forbidden allowed free contain product
    constraint restriction limit limitation hard rule requirement preference prefer note type kind
    diet dietary injury injured hurt pain sore sprain sprained strain torn broken surgery recovering
    medical condition health issue problem doctor order advice say said told eat consume follow
    physical minute hour day daily week month year time known low high
    carry epipen hives rash swell itch throat
    """)
)
# These say little beside another word ("kiwi fruit"), but may be all that a constraint says.
_BROAD = frozenset(
    stems("""
    food fruit vegetable seed oil sauce juice drink water meal breakfast lunch dinner snack
    exercise workout activity movement sport work task schedule routine sleep bed body
    morning afternoon evening night early late long cold hot warm raw fresh red green white black
    heavy muscle first second third
    """)
)


@dataclass(frozen=True)
class Reading:
    groups: tuple[str, ...]
    words: tuple[str, ...]


def read_constraint(key: str, value: str, index: GroupIndex) -> Reading:
    """Item by item, so that "peanuts and kiwi" gives a group and a word."""
    groups: list[str] = []
    loose: list[dict[str, str]] = []
    for item in _items(key, value, index):
        words = split(item)
        stemmed = stem(words)
        if named := index.named_in(stemmed):
            groups += named
        elif not (_APPOINTMENT.search(item) and _FORBIDS.isdisjoint(stemmed)):
            pairs = zip(stemmed, words, strict=True)
            loose.append({s: word for s, word in pairs if s not in _EMPTY and _is_word(word)})

    if groups:
        loose = [item for item in loose if len(item) <= LONGEST_EXTRA_ITEM]
    own = {stemmed: word for item in loose for stemmed, word in item.items()}
    specific = [word for stemmed, word in own.items() if stemmed not in _BROAD]
    if not specific and not groups:
        # The key is only a heading when the value has words of its own.
        in_value = set(stems(value))
        specific = [word for s, word in own.items() if s in in_value] or list(own.values())
    return Reading(tuple(dict.fromkeys(groups)), tuple(specific))


def _items(key: str, value: str, index: GroupIndex) -> Iterator[str]:
    """Without those that the constraint allows or asks for."""
    for clause in _CLAUSE_BREAK.split(f"{key}\n{value}"):
        if not _permits(clause, index):
            items = _ITEM_BREAK.split(clause)
            yield from (item for item in items if item and not _ALLOWED.search(item))


def _permits(clause: str, index: GroupIndex) -> bool:
    """Only a bare list of known terms: "eats eggs and dairy", but not "eats dairy-free"."""
    if not (opening := _PERMITS.match(clause)):
        return False
    return all(
        any(term.end - term.start == len(item) for term in index.terms.find(item))
        for item in map(stems, _ITEM_BREAK.split(clause[opening.end() :]))
    )


def _is_word(token: str) -> bool:
    return token.isalpha() and (len(token) > 2 or not token.isascii())
