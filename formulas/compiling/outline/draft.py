"""A policy while it is being read: its terms, what was assumed, and the lines that were refused."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from formulas.compiling.outline.errors import NotAnOutline, OutlineError
from formulas.compiling.policy import Fact, Is, Term, add_term
from formulas.compiling.policy.words import bare, key_words, stems

MAX_TERMS = 200


@dataclass
class Draft:
    title: str = ""
    terms: dict[str, Term] = field(default_factory=dict)
    notes: list[tuple[int, str]] = field(default_factory=list)
    refusals: list[OutlineError] = field(default_factory=list)
    # The stems that name each value or flag, and whether they are its whole name.
    names: dict[tuple[str, ...], dict[Fact, bool]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    # The stems of what the outline calls its documents, as in "For each complaint".
    nouns: set[str] = field(default_factory=set)
    # The flags that were made of a phrase, by the phrase's stems.
    questions: dict[tuple[str, ...], str] = field(default_factory=dict)

    @property
    def assumptions(self) -> list[str]:
        notes = dict.fromkeys(sorted(self.notes, key=lambda note: note[0]))
        return [f"Line {line}: {note}" for line, note in notes]

    def assume(self, line: int, note: str) -> None:
        self.notes.append((line, note))

    def describe(self, line: int, text: str, *, is_passed_on: bool = False) -> None:
        """The page of a seed shows the notes that start in this way apart from the others."""
        shown = ", and shown to the reading model" * is_passed_on
        self.assume(line, f'Description only{shown}: "{text}"')

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Goes on after a refused line, so that one answer can name them all."""
        try:
            yield
        except OutlineError as refusal:
            self.refusals.append(refusal)

    def stop_if_refused(self) -> None:
        """A contradiction is sure only if every line was read. Otherwise a model may do better."""
        if not any(isinstance(refusal, NotAnOutline) for refusal in self.refusals):
            for contradiction in self.refusals:
                raise contradiction
            return
        first, *rest = dict(sorted({r.line: r for r in self.refusals[::-1]}.items())).values()
        raise NotAnOutline(first.line, first.cause, rest)

    def define(self, label: str, description: str, values: Mapping[str, str], line: int) -> Term:
        """A term whose values, or whose own name, other lines may use."""
        term = self._add(label, description, values, line)
        for value, key in key_words(list(values)).items():
            whole = tuple(stems(bare(value)))
            self.names[tuple(word for word in whole if word in key)][term.name, value] = False
            self.names[whole][term.name, value] = True
        if term.affirming:
            self.names[tuple(stems(bare(label)))].setdefault(
                (term.name, term.affirming), not values
            )
        return term

    def ask(self, label: str, question: str, line: int) -> Is:
        """A flag that the reading model answers for each document."""
        if (key := tuple(stems(label))) not in self.questions:
            self.questions[key] = self._add(label, question, {}, line).name
        name = self.questions[key]
        self.assume(line, f'"{question}" is asked of each document alone, as the flag {name}.')
        return Is(name, line=line)

    def _add(self, label: str, description: str, values: Mapping[str, str], line: int) -> Term:
        if len(self.terms) == MAX_TERMS:
            raise NotAnOutline(line, f"An outline may define at most {MAX_TERMS} fields.")
        return add_term(self.terms, label, description, values, line)
