"""What a constraint rules out: the groups that it names, and its own words where it names none."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from routines.constraints.allowances import split_allowances
from routines.constraints.groups import GroupIndex
from routines.constraints.words import Match, split, stem, stems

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
_NONE_ALLOWED = re.compile(r"\b(?:no|not|none|nothing|never)\b", re.IGNORECASE)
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
    carry epipen hives rash swell itch throat neither nothing everything except fine ok okay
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
# Beside a food, these describe it or the reaction, and are no second food.
_DESCRIBES = frozenset(
    stems("""
    cow goat sheep dish protein based processed refined added cooked whole dried fried intake
    exposure trace amount life threatening trigger diagnosed suspected possible reduce cut try
    keep longer
    """)
)
# What may stand between the foods of a list that has no commas.
_LINKS = dict.fromkeys(stems("no allergy allergic intolerance intolerant"), "L") | {"to": "t"}


@dataclass(frozen=True)
class ParsedConstraint:
    groups: tuple[str, ...]
    words: tuple[str, ...]
    allowed: tuple[str, ...] = ()


def read_constraint(key: str, value: str, index: GroupIndex) -> ParsedConstraint:
    """Item by item, so that "peanuts and kiwi" gives a group and a word."""
    text, allowed = split_allowances(f"{key}\n{value}", index)
    lifted = {group for term in allowed for group in index.wholly_meant_by(term)}
    is_allergy = "allerg" in text.casefold()
    groups: list[str] = []
    listed: dict[str, str] = {}
    remarks: dict[str, str] = {}
    for item in _items(text, index):
        words = split(item)
        stemmed = stem(words)
        own = {at: w for at, w in enumerate(words) if stemmed[at] not in _EMPTY and _is_word(w)}
        if names := index.names_in(stemmed):
            # "No shellfish, eats seafood" rules the group out by its own name, so it stays out.
            groups += [
                name.value
                for name in names
                if name.value not in lifted or stemmed[name.start : name.end] == stems(name.value)
            ]
            terms = [t for t in index.terms.find(stemmed) if any(t.value == n.value for n in names)]
            listed |= {stemmed[at]: own[at] for at in _beside(names, terms, stemmed, own)}
            # "Eats fish, but no salmon" still rules out salmon.
            still_out = (" ".join(words[t.start : t.end]) for t in terms if t.value in lifted)
            listed |= {" ".join(stems(term)): term for term in still_out}
        elif not (_APPOINTMENT.search(item) and _FORBIDS.isdisjoint(stemmed)):
            is_bare = is_allergy and all(at in own or s in _LINKS for at, s in enumerate(stemmed))
            is_listed = is_bare or len(own) <= LONGEST_EXTRA_ITEM
            (listed if is_listed else remarks).update({stemmed[at]: own[at] for at in own})

    is_grouped = bool(groups or lifted)
    found = listed if is_grouped else listed | remarks
    specific = [word for stemmed, word in found.items() if stemmed not in _BROAD]
    if not specific and not is_grouped:
        # The key is only a heading when the value has words of its own.
        in_value = set(stems(value))
        specific = [word for s, word in found.items() if s in in_value] or list(found.values())
    return ParsedConstraint(tuple(dict.fromkeys(groups)), tuple(specific), allowed)


def _beside(
    names: list[Match[str]], terms: list[Match[str]], text: Sequence[str], own: Container[int]
) -> Iterator[int]:
    """Where an item that names a group lists other things: "peanuts kiwi", "vegan no kiwi".

    A word before a name that is no term only describes it, as in "no deep knee bends".
    """
    # A letter for each word: W may be a thing, F is a term, G is another name, and L and t link.
    kinds = [_LINKS.get(word, "W" if at in own else "-") for at, word in enumerate(text)]
    for kind, matches in (("G", names), ("F", terms)):
        for match in matches:
            kinds[match.start : match.end] = kind * (match.end - match.start)
    for run in re.finditer("([FLtW]+)(G?)", "".join(kinds)):
        if "F" in run[1] or ("L" in run[1] and not run[2]):
            places = range(*run.span(1))
            yield from (at for at in places if kinds[at] == "W" and text[at] not in _DESCRIBES)


def _items(text: str, index: GroupIndex) -> Iterator[str]:
    """Without those that the constraint allows or asks for."""
    for clause in _CLAUSE_BREAK.split(text):
        if not _permits(clause, index):
            items = _ITEM_BREAK.split(clause)
            yield from (item for item in items if item and not _is_fine(item, clause))


def _is_fine(item: str, clause: str) -> bool:
    """As in "walking is fine", but not "no amount of peanut is ok"."""
    if not _ALLOWED.search(item):
        return False
    return not _NONE_ALLOWED.search(item) and "neither" not in clause.casefold()


def _permits(clause: str, index: GroupIndex) -> bool:
    """Only a bare list of known terms: "eats eggs and dairy", but not "eats dairy-free"."""
    if not (opening := _PERMITS.match(clause)):
        return False
    return all(map(index.groups_with, _ITEM_BREAK.split(clause[opening.end() :])))


def _is_word(token: str) -> bool:
    return token.isalpha() and (len(token) > 2 or not token.isascii())
