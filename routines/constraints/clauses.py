"""A constraint's key or value as clauses: the terms, cues and hours of each, and what is left."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from routines.common.choices import TermKind
from routines.constraints import cues
from routines.constraints.hours import MARK, Stretch, mark_hours
from routines.constraints.table import EATING, EXERCISING, Mention, Table, Term, split, stems

# German joins them: Erdnussallergie, glutenfrei, Knieverletzung.
_JOINED = re.compile(
    r"(?<=\w\w)(allergie|intoleranz|unvertraglichkeit|frei|verletzung|schmerzen|probleme|riss"
    r"|bruch|operation|beschwerden)(?:e[nrs]?|n)?\b"
)
# In Spanish it is "I am", before a word for a diet or an allergy.
_SOY = re.compile(
    r"\bsoy (?=(?:muy )?(?:alergic|intolerante|celiac|diabetic|asmatic|veg\w+n)[oa]?\b)"
)
_KNOWN = cues.AVOIDS | cues.EATS | cues.FASTS | cues.HURTS | cues.ILLNESS | cues.FILLERS | cues.OR
# With hours, and only then, these have a plain meaning.
WITH_HOURS = frozenset(stems(split("only solo seulement nur window work task plan daily")))


@dataclass
class Clause:
    terms: list[Term] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """The stems of all that is not a term."""
    unknown: list[str] = field(default_factory=list)
    says_exercise: bool = False
    names_a_meal: bool = False

    def has(self, cue: frozenset[str]) -> bool:
        return not cue.isdisjoint(self.words)

    def of(self, *kinds: TermKind) -> list[Term]:
        return [term for term in self.terms if term.kind in kinds]

    @property
    def is_about_food(self) -> bool:
        says = self.has(cues.ALLERGY | cues.EATS | cues.FASTS)
        return says or self.names_a_meal or bool(self.of(TermKind.FOOD, TermKind.DIET))

    @property
    def is_about_body(self) -> bool:
        says = self.has(cues.HURTS - cues.VAGUE)
        return says or self.says_exercise or bool(self.of(TermKind.MOVEMENT, TermKind.INJURY))

    def __or__(self, other: "Clause") -> "Clause":
        return Clause(
            self.terms + other.terms,
            self.stretches + other.stretches,
            self.words + other.words,
            self.unknown + other.unknown,
            self.says_exercise or other.says_exercise,
            self.names_a_meal or other.names_a_meal,
        )


def clauses_of(text: str, table: Table, *, is_key: bool = False) -> Iterator[Clause]:
    marked, stretches = mark_hours(text)
    for phrase, cue in cues.PLAINER.items():
        marked = phrase.sub(f" {cue} ", marked)
    words = split(_SOY.sub("", _JOINED.sub(r" \1", marked)))
    mentions = list(table.in_constraints.read(words))
    clause = Clause()
    for mention, following in zip(mentions, [*mentions[1:], Mention("")], strict=False):
        if mention.text in cues.CLAUSE_ENDS:
            yield clause
            clause = Clause()
        elif mention.text == MARK and stretches:
            clause.stretches.append(stretches.pop(0))
        elif not _is_a_period(mention.text, following.text):
            _add(clause, mention, is_key=is_key)
    yield clause


def _add(clause: Clause, mention: Mention, *, is_key: bool) -> None:
    (stem, *more) = stems(mention.text.split())
    names = {term.name for term in mention.terms}
    if EXERCISING in names:
        clause.says_exercise = True
    elif not more and (stem in _KNOWN or (is_key and stem in cues.HEADINGS)):
        clause.words.append(stem)
    elif EATING in names:
        clause.names_a_meal = True
    elif mention.terms:
        clause.terms += mention.terms
    else:
        clause.words.append(stem)
        clause.unknown.append(mention.text)


def _is_a_period(word: str, following: str) -> bool:
    is_number = word.isdigit() or not cues.NUMBERS.isdisjoint(stems([word]))
    return is_number and not cues.PERIODS.isdisjoint(stems(following.split()))
