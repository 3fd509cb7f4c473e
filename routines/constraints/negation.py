"""Tell a mention that rules something out ("no nuts", "nut-free") from one that includes it.

When in doubt, a mention counts: a task wrongly replaced does less harm than one wrongly kept.
"""

import re
from collections.abc import Iterable, Sequence

from routines.constraints.words import stems

# Negations, weaker ones, verbs and fillers that may follow either, commas, "or", "and", and stops.
_KINDS = {
    "N": "no not non without avoid skip omit exclude never dont zero",
    "I": "doesnt replace",
    "V": "eat have use add include contain do from with",
    "F": "the a an any all your of trace heavy deep high impact",
    "C": ",",
    "O": "or nor /",
    "A": "and &",
    "S": ". ; : ! ? ( ) \u2013 \u2014",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in stems(words)}
_KIND_OF |= {"\n": "S", "-": "S"}
_PAIRS = {
    "NF": ("free of", "free from", "allergic to", "leave out"),
    "IF": ("instead of", "rather than", "alternative to", "clear of", "away from"),
}
_KINDS_OF_PAIR = {stems(pair): kinds for kinds, pairs in _PAIRS.items() for pair in pairs}
_HARMLESS_AFTER = set(stems("free allergy intolerance safe friendly"))
_NOT_A_SUFFIX = {stems(pair) for pair in ("free range", "free of", "free from", "free weights")}

# Over a letter for each word: T starts a term, t continues it, and W is any other word.
_TERM = "F*Tt*"
_ITEM = "F*(?:Tt*|WW?)"
_RULED_OUT = re.compile(
    "N[VF]*N"  # "Don't skip the almonds" rules out nothing.
    f"|N[VF]*(?P<any>{_ITEM}(?:C{_ITEM}){{0,8}}(?:C?O{_TERM})+)"
    f"|N[VF]*(?P<all>{_TERM}(?:C{_TERM}){{0,8}}C?A{_TERM})"
    # After "instead of", a comma leads to what is wanted.
    f"|[NI][VF]*(?P<one>{_TERM}(?:O{_TERM})*)"
)


def ruled_out(text: Sequence[str], terms: Iterable[tuple[int, int]]) -> set[int]:
    """The positions of words that are denied, given where each known term starts and ends."""
    kinds = [_KIND_OF.get(word, "W") for word in text]
    for index in range(len(text) - 1):
        if pair := _KINDS_OF_PAIR.get(tuple(text[index : index + 2])):
            kinds[index : index + 2] = pair
    denied: set[int] = set()
    for start, end in sorted(terms):
        kinds[start:end] = ("t" if kinds[start] == "t" else "T") + "t" * (end - start - 1)
        after = tuple(text[end : end + 2])
        if after and after[0] in _HARMLESS_AFTER and after not in _NOT_A_SUFFIX:
            denied.update(range(start, end))
    for match in _RULED_OUT.finditer("".join(kinds)):
        if match.lastgroup:
            denied.update(range(*match.span(match.lastgroup)))
    return denied
