"""Reads a phrase that is made of defined names, such as "minor complaints from staff"."""

import re
from dataclasses import dataclass, field, replace

from formulas.compiling.outline.draft import Draft
from formulas.compiling.policy import Fact, Is, Match, any_of
from formulas.compiling.policy.words import content, stems

LONGEST_NAME = 12

# These stand between names, and add nothing to them.
LINKS = frozenset(
    stems(
        "a an the all any that which who whose where those ones it its they their is are was were "
        "be being been has have as of from by with about both either also separate relevant marked "
        "rated written reported mentioned recorded logged occurs mention describe report show"
    )
)
# What any outline may call a document.
NOUNS = frozenset(
    stems(
        "document note review report ticket entry message account record row item case event "
        "incident complaint comment feedback finding observation issue anything everything"
    )
)
_NOT = frozenset(stems("not non without neither"))
_OR = frozenset({"or", "nor", ","})
_CLAUSE = frozenset(stems("that which they it both is are"))


@dataclass
class Named:
    match: Match = ()
    # The words that are neither names nor links, each with its place among the phrase's.
    others: list[tuple[int, str]] = field(default_factory=list)
    # Those that only repeat the title, or what a named field is about.
    repeated: list[str] = field(default_factory=list)
    # The place after the first name.
    head: int = -1
    # Why the names can't be combined, if they can't.
    doubt: str = ""


@dataclass
class _Name:
    fact: Fact
    begin: int
    end: int


def find_names(draft: Draft, phrase: str, line: int) -> Named:
    phrase = re.sub(r"\b(occurs?|happens?) after\b", "with", phrase.replace("other than", "not"))
    for hyphenated in re.findall(r"\w+-\w+", phrase):
        if draft.names.get(tuple(stems(joined := hyphenated.replace("-", "")))):
            phrase = phrase.replace(hyphenated, joined)
    written = re.findall(r"\w+(?:'\w+)*|[,/%<>+]", phrase.replace("n't", " not"))
    words = [" ".join(stems(word)) or word.replace("/", "or") for word in written]
    found = Named()
    names = _names(draft, words, found)
    taken = {place for name in names for place in range(name.begin, name.end)}
    clauses = _combine(found, names, words, taken, line)
    found.head = (
        next((p for p in range(names[0].end, len(words)) if p not in taken), -1) if names else -1
    )
    terms = [draft.terms[clause.term] for clause in clauses]
    labels = set(stems(" ".join(term.label for term in terms)))
    # A word of a flag's meaning may pick some out, as "severe" does of "mild or severe pain".
    topic = {w for t in terms if t.values for w in stems(t.description)}
    topic -= _NOT | _OR | {"and", "no"}
    title = content(draft.title) - _NOT if names else set()
    idle = LINKS | {","} | (labels | NOUNS | draft.nouns if names else set())
    # A note about staff need not be from staff.
    if any(re.search(r"\b(source|author|writer|sender)\b", t.label, re.I) for t in terms[-1:]):
        idle -= {"about"}
    for place, word in enumerate(words):
        if place in taken or word in idle:
            continue
        if word in topic or (
            word in title and {*words[place + 1 : place + 2]} & (NOUNS | topic | labels)
        ):
            found.repeated.append(written[place])
        else:
            found.others.append((place, written[place]))
    return found


def _combine(
    found: Named, names: list[_Name], words: list[str], taken: set[int], line: int
) -> list[Is]:
    """Values of one field are alternatives. Those of two must both hold, unless "or" parts them."""
    clauses: list[Is] = []
    ors: list[bool] = []
    for before, name in zip([None, *names], names, strict=False):
        gap = range(before.end if before else 0, name.begin)
        between, (term, value) = {words[place] for place in gap}, name.fact
        taken |= {p for p in gap if words[p] in _NOT or (before and words[p] in _OR | {"and"})}
        if before and before.fact[0] == term:
            clauses[-1] = replace(clauses[-1], values=(*clauses[-1].values, value))
            if (
                not between & (_OR | {"and"})
                or "with" in between
                or (between & _NOT and not clauses[-1].negated)
            ):
                found.doubt = 'has two values of one field, with no "or" between them'
            elif between & NOUNS and len({each.fact[0] for each in names}) > 1:
                found.doubt = "can be grouped in two ways"
            continue
        if before and "," in between and between & NOUNS and not between & {"or", "nor"}:
            found.doubt = "has a comma that may mean both or either"
        if "and" in between and before and _CLAUSE.isdisjoint(words[: before.begin]):
            found.doubt = 'has an "and" that may mean both or either'
        ors += [bool(between & {"or", "nor"})] if before else []
        clauses.append(Is(term, (value,), line, bool(between & _NOT)))
    if any(ors) and (not all(ors) or any(clause.negated for clause in clauses[:-1])):
        found.doubt = "can be grouped in two ways"
    found.match = any_of([(c,) for c in clauses], line) if any(ors) else tuple(clauses)
    return clauses


def _names(draft: Draft, words: list[str], found: Named) -> list[_Name]:
    """The longest name at each place. A value that two fields have needs its field's name too."""
    names: list[_Name] = []
    place = 0
    while place < len(words):
        ends = range(min(len(words), place + LONGEST_NAME), place, -1)
        end = next((end for end in ends if draft.names.get(tuple(words[place:end]))), None)
        if end is None:
            place += 1
            continue
        rest = set(words[:place] + words[end:])
        ranks = {
            fact: (len(rest & set(stems(draft.terms[fact[0]].label)) - LINKS - NOUNS), is_whole)
            for fact, is_whole in draft.names[tuple(words[place:end])].items()
        }
        best = [fact for fact, rank in ranks.items() if rank == max(ranks.values())]
        if len(best) > 1:
            fields = " and of ".join(draft.terms[term].label for term, _ in best)
            found.doubt = f"has a value of {fields}: put the field's name beside it"
        names.append(_Name(best[0], place, end))
        place = end
    # A field's own name stands for its one affirming value only where no value is given.
    valued = [n for n in names if words[n.begin : n.end] != stems(draft.terms[n.fact[0]].label)]
    return [n for n in names if n in valued or all(v.fact[0] != n.fact[0] for v in valued)]
