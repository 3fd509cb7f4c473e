"""The exceptions that a diet makes for itself: "vegetarian but eats fish".

When in doubt there is none, since an exception wrongly read lets the food through.
"""

import re

from routines.constraints.groups import GroupIndex
from routines.constraints.words import split, stem, stems

_EXCEPT = r"except(?: for)?|apart from|aside from|other than|with the exception of"
_HAS_EXCEPTION = re.compile(rf"\b(?:{_EXCEPT}|eats?|drinks?|can|fine|ok|okay)\b", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(
    rf"[,;.:()\n]|\s[-\u2013\u2014]\s|\b(?:but|(?:al)?though)\b|\b(?=(?:{_EXCEPT})\b)"
    # "A vegan who eats fish" is the member, and "a partner who eats fish" is not.
    r"|(?:(?<=vegan )|(?<=arian ))who\b",
    re.IGNORECASE,
)
_HEDGES = {"yes", "still", "also", "sometimes", "occasionally", "occasional", "some"}
# A form's answer, as in "eats fish: no".
_DENIALS = {"no", "never", "none", "false"}
_EXCEPTED = re.compile(rf"(?:{_EXCEPT}) (.+)")
_EATEN = re.compile(
    r"(?:(?:i|he|she|they) )?(?:(?:do|does|will|can) )?(?:eats?|drinks?) (.+)"
    r"|(?:can have|(?:fine|ok|okay) with) (.+)"
    r"|(.+) (?:is|are) (?:fine|ok|okay)"
)
_MEDICAL = re.compile(
    r"\b(?:al+erg|intoleran|sensitiv|anaphyla|react|epi ?pen|hives|rash|swell|swollen|itch|throat"
    r"|breath|sick|ill\b|vomit|hospital|co?eliac|diabet|alpha gal|medic|doctor|injur|pain|pregnan"
    r"|severe|danger|adrenalin|epinephrin|auto ?inject|antihistamin)"
)
_DIETS = frozenset(
    stems("vegan veganism vegetarian pescatarian pescetarian plant keto ketogenic halal kosher")
)
_FORBIDS = frozenset(stems("no not never avoid without free dont doesnt"))
_FILLER = frozenset(
    stems("""
    i im am is he she they do does eat drink have has follow a any all and or product diet based
    strict mostly mainly
    """)
)


def split_allowances(text: str, index: GroupIndex) -> tuple[str, tuple[str, ...]]:
    """The text without its exceptions, and the terms that they allow. An allergy has none."""
    if not _HAS_EXCEPTION.search(text) or _MEDICAL.search(" ".join(split(text))):
        return text, ()
    kept: list[str] = []
    allowed: list[str] = []
    refused: list[str] = []
    is_diet = False
    for clause in _CLAUSE_BREAK.split(text):
        if not (words := [word for word in split(clause) if word not in _HEDGES]):
            continue
        if _DENIALS.issuperset(words):
            return text, ()
        terms = _allowed_by(" ".join(words), refused, index)
        refused = [] if terms else _refused_by(stem(words), index)
        is_diet |= bool(refused) or not _DIETS.isdisjoint(stem(words))
        allowed += terms
        kept += [] if terms else [clause]
    if "kosher" in split(text):  # Kosher seafood is fish, never shellfish.
        allowed = ["fish" if term == "seafood" else term for term in allowed]
    return ("\n".join(kept), tuple(allowed)) if allowed and is_diet else (text, ())


def _allowed_by(clause: str, refused: list[str], index: GroupIndex) -> list[str]:
    """Only a bare list of terms. `refused` are the groups that the clause before rules out."""
    if not (match := _EATEN.fullmatch(clause) or _EXCEPTED.fullmatch(clause)):
        return []
    terms = re.split(r" (?:and|or|&|/) ", match[match.lastindex or 0])
    if match.re is _EATEN:
        return terms if all(map(index.groups_with, terms)) else []
    # Otherwise "except" rules out: "eats everything except pork", "vegetarian except eggs".
    return terms if all(index.groups_with(term).intersection(refused) for term in terms) else []


def _refused_by(clause: tuple[str, ...], index: GroupIndex) -> list[str]:
    """A diet's name, or a bare refusal: "no dairy", but not "no trouble with dairy"."""
    in_terms = {at for term in index.terms.find(clause) for at in range(term.start, term.end)}
    others = {word for at, word in enumerate(clause) if at not in in_terms} - _FILLER
    return index.named_in(clause) if others and others <= _FORBIDS | _DIETS else []
