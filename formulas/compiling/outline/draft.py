"""A policy while it is being read: its terms, the blocks used so far, and the assumptions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.errors import NotAnOutline
from formulas.compiling.outline.policy import Term
from formulas.compiling.outline.words import bare, content, identifier, sentences

MAX_TERMS = 200

_SAYS_MORE = re.compile(r"\d|\b(only|unless|except|but|double|half|twice|once)\b", re.I)

# Names that a seed computes, that every row has, or that SQL would take for its own words.
_RESERVED = """
SCORE VERDICT N_INCIDENTS BASE_POINTS MODIFIER_POINTS AGE_YEARS REVIEW_DATE CONTEXT NONE
CASE WHEN THEN ELSE END AND OR NOT IN IS NULL TRUE FALSE LIKE BETWEEN SELECT FROM WHERE GROUP ORDER
BY HAVING LIMIT OFFSET JOIN ON AS ALL ANY SOME EXISTS VALUES TABLE SET WITH UNION EXCEPT DISTINCT
INTERVAL DATE TIME UPDATE DELETE INSERT CREATE DROP RETURN WINDOW LEFT RIGHT CROSS FULL INNER OUTER
INTO USING FOR IF LOCK GRANT ROLLBACK FETCH
"""


@dataclass
class PolicyDraft:
    root: Block
    terms: dict[str, Term] = field(default_factory=dict)
    used: set[Block] = field(default_factory=set)
    notes: list[tuple[int, str]] = field(default_factory=list)
    open_lines: set[int] = field(default_factory=set)
    # The stems of the agenda's title and introduction: what every document is about.
    subject: set[str] = field(default_factory=set)
    _by_word: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))

    def unused(self) -> Iterator[Block]:
        return (block for block in self.root.walk() if block not in self.used and block.text)

    def lists(self) -> Iterator[tuple[Block, list[Block]]]:
        """Each list that still has unread items, with the block that leads into it."""
        for lead in (self.root, *self.root.walk()):
            if items := [item for item in lead.items if item not in self.used]:
                yield lead, items

    def take_lead(self, lead: Block) -> None:
        """A lead-in is used up by its list, unless it may say something of its own."""
        introduces = lead.kind != "paragraph" or not lead.text.endswith((".", "!", "?"))
        if introduces and len(sentences(lead.text)) == 1 and not _SAYS_MORE.search(lead.text):
            self.used.add(lead)

    def assume(self, line: int, note: str) -> None:
        self.notes.append((line, note))

    def leave_out(self, line: int, clause: str, *, matters: bool = True) -> None:
        self.assume(line, f'Not expressed in the seed: "{clause}"')
        if matters:
            self.open_lines.add(line)

    def add_term(
        self,
        label: str,
        description: str,
        values: Mapping[str, str],
        line: int,
        *,
        nameable: bool = True,
    ) -> Term:
        if len(self.terms) == MAX_TERMS:
            raise NotAnOutline(line, f"An outline may define at most {MAX_TERMS} fields.")
        name = stem = identifier(label)
        if name in _RESERVED.split():
            name = stem = f"{stem}_TYPE" if values else f"IS_{stem}"
        copies = 1
        while name in self.terms:
            copies += 1
            name = f"{stem}_{copies}"
        term = self.terms[name] = Term(name, label, description, values, line)
        for word in content(" ".join([bare(label), *map(bare, values)])) if nameable else ():
            self._by_word[word][name] = None
        return term

    def terms_near(self, text: str) -> list[Term]:
        """The terms that share a word with `text`, in the agenda's order."""
        names = {name for word in content(text) for name in self._by_word.get(word, ())}
        return sorted((self.terms[name] for name in names), key=lambda term: (term.line, term.name))
