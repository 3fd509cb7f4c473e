"""Which rows count: "Only firsthand accounts…", "Duplicates are ignored", "For each verified…"."""

import re
from dataclasses import dataclass, field

from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.draft import PolicyDraft
from formulas.compiling.outline.mentions import find_mentions
from formulas.compiling.outline.policy import Is, Match
from formulas.compiling.outline.words import bare, content, sentences

_VERB = r"(?:are|is|counts?|scores?|earns?|contributes?|qualif\w+|matters?|should|will|may)"
_NOTHING = (
    r"(?:(?:do|does|should|must) not|don't|doesn't|never) (?:count|score|contribute|be counted)"
    r"|(?:are|is|be) (?:always )?(?:ignored|excluded|skipped|discarded|disregarded|left out)"
    r"|(?:are|is) (?:not|never) (?:counted|scored|included)"
    r"|(?:scores?|earns?|adds?|counts? for) (?:nothing|no points)"
)
_ONLY = [
    re.compile(r"(?:count|score|consider|include|use) only (?P<who>.+)", re.I),
    re.compile(r"only (?:count|score|consider|include|use) (?P<who>.+)", re.I),
    re.compile(r".{0,40} counts? only (?:if|when) (?P<who>.+)", re.I),
    re.compile(rf"only (?P<who>.+ (?:that|which|whose|where) .+?) {_VERB}\b(?P<what>.*)", re.I),
    re.compile(rf"only (?P<who>.+?) {_VERB}\b(?P<what>.*)", re.I),
]
_NEVER = [
    re.compile(r"(?:ignore|exclude|skip|discard|(?:do not|don't|never) count) (?P<who>.+)", re.I),
    re.compile(rf"(?P<who>.+?) (?:{_NOTHING})\b(?!.* (?:if|unless|when|after) ).*", re.I),
]
_EACH = re.compile(
    r"\b(?:each|every|per|(?:from|over|across) all) (?P<who>.+?)"
    r"(?=[,:;.]|$| (?:based|by|according|scores?|earns?|gets?|adds?|is|assign|with|add)\b)",
    re.I,
)
_QUALIFIER = re.compile(
    r"(first-?hand|genuine|valid|(?!reported|recorded|logged)\w{3,}ed) \w", re.I
)


@dataclass
class Scope:
    match: Match = ()
    # Where a rule limits only what is called, say, an "incident": that word's stems.
    limited_to: set[str] = field(default_factory=set)
    sentences: set[str] = field(default_factory=set)


def read_scope(draft: PolicyDraft) -> Scope:
    scope = Scope()
    for block in draft.unused():
        for sentence in sentences(block.text):
            if match := _rule(draft, sentence, block, scope):
                scope.match += match
                scope.sentences.add(sentence)
    for term in draft.terms.values():
        barred = re.compile(rf"(?:^|[(;,.-] ?)(?:these |it )?(?:{_NOTHING}|not counted)\W*$", re.I)
        if values := tuple(value for value, text in term.values.items() if barred.search(text)):
            scope.match += (Is(term.name, values, term.line, negated=True),)
    return scope


def _rule(draft: PolicyDraft, sentence: str, block: Block, scope: Scope) -> Match:
    text = bare(sentence).rstrip(".")
    for form in _ONLY + _NEVER:
        if not (found := form.fullmatch(text)):
            continue
        who = re.split(r";", found["who"])[0]
        mentions = find_mentions(draft, who.replace(" and ", " or "), block.line)
        if not mentions.match or len(mentions.unexplained) > 2:
            continue
        if set(mentions.unexplained) - {"or"} or who != found["who"]:
            draft.assume(block.line, f'"{sentence}" is read by its defined values alone.')
        if form in _NEVER:
            return tuple(Is(t.term, t.values, t.line, not t.negated) for t in mentions.match)
        scope.limited_to |= content(block.heading.text) & content(found.groupdict().get("what", ""))
        return mentions.match
    return ()


def each_of(draft: PolicyDraft, lead: Block) -> Match:
    """The rows that a points list is for, from a lead-in such as "For each verified ticket"."""
    if not (found := _EACH.search(lead.text)):
        return ()
    if match := find_mentions(draft, found["who"], lead.line).match:
        return match
    if not (qualifier := _QUALIFIER.match(found["who"])):
        return ()
    yes = qualifier[1].capitalize()
    no = f"Not {yes.lower()}"
    values = {yes: found["who"].capitalize(), no: "Anything else"}
    term = draft.add_term(f"{yes} status", f"Whether this is {yes.lower()}", values, lead.line)
    draft.assume(
        lead.line,
        f'"{yes.lower()}" is not defined. It becomes the field {term.name}, '
        f'and a row counts unless it is "{no}".',
    )
    return (Is(term.name, (no,), lead.line, negated=True),)


def narrowed(general: Match, own: Match) -> Match:
    """A rule's own tests, with the general ones on any term that it does not name itself."""
    named = {test.term for test in own if not test.negated}
    opposites = {(test.term, test.values, not test.negated) for test in own}
    kept = [
        test
        for test in general
        if test.term not in named and (test.term, test.values, test.negated) not in opposites
    ]
    return tuple({(t.term, t.values, t.negated): t for t in (*kept, *own)}.values())
