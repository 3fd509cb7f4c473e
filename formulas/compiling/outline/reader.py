"""Reads an outline into a policy. Each pass takes the blocks it knows; the rest are listed."""

import re
from dataclasses import replace
from fractions import Fraction

from formulas.compiling.outline import thresholds
from formulas.compiling.outline.awards import read_awards
from formulas.compiling.outline.blocks import Block, parse
from formulas.compiling.outline.definitions import GLOSSARY, read_definitions
from formulas.compiling.outline.draft import PolicyDraft
from formulas.compiling.outline.errors import NotAnOutline
from formulas.compiling.outline.number_ranges import NumberRange
from formulas.compiling.outline.points import find_lists, read_start
from formulas.compiling.outline.policy import (
    Award,
    CountTest,
    Policy,
    PolicyVerdict,
    ScoreTest,
    Term,
)
from formulas.compiling.outline.recency import read_bands
from formulas.compiling.outline.scope import Scope, read_scope
from formulas.compiling.outline.statements import Statement, find_statements
from formulas.compiling.outline.verdicts import declared_labels, read_verdicts
from formulas.compiling.outline.words import content, sentences, with_digits

MAX_VERDICTS = 50
MAX_CONDITIONS = 400
MAX_AWARDS = 400
MAX_GUIDANCE_CHARACTERS = 1_500

_ARITHMETIC = re.compile(
    r"\d|\b(doubl|tripl|halv|half|twice|multipl[iy]|cap(s|ped)?\b|overrid|automatic|regardless)",
    re.I,
)


def read_policy(agenda: str) -> Policy:
    draft = PolicyDraft(parse(agenda))
    title = _read_title(draft)
    keywords = _read_keywords(draft)
    statements = _find_verdicts(draft)
    bands = read_bands(draft)
    start = read_start(draft)
    points_lists = find_lists(draft)
    read_definitions(draft)
    scope = read_scope(draft)
    _refuse_past(MAX_AWARDS, [e.line for _, es in points_lists for e in es], "point values")
    awards = read_awards(draft, points_lists, scope.match)
    verdicts, default = read_verdicts(draft, statements, scope)
    _refuse_past(MAX_CONDITIONS, [t.line for v in verdicts for t in v.tests], "conditions")
    _require_points(verdicts, awards)
    if bands and not awards:
        draft.leave_out(bands[0].line, "recency weights, since nothing has points")
    whole = all(n.denominator == 1 for n in [a.points for a in awards] + [b.weight for b in bands])
    if not whole:
        verdicts = thresholds.close_gaps(draft, verdicts)
    thresholds.refuse_contradictions(verdicts)
    default = _spare_label(draft, verdicts, default)
    if default is None:
        default = thresholds.choose_default(draft, verdicts, _scores(start, awards), whole)
        verdicts.pop()
    if not verdicts:
        raise NotAnOutline(default.line, f'"{default.label}" is the only verdict.')
    terms = _order_terms(draft, scope, awards, verdicts)
    _list_the_rest(draft, scope, terms)
    notes = dict.fromkeys(sorted(draft.notes, key=lambda note: note[0]))
    return Policy(
        title=title,
        keywords=keywords,
        terms=terms,
        scope=scope.match,
        start=start,
        awards=awards,
        bands=bands if awards else (),
        verdicts=tuple(verdicts),
        default=default,
        assumptions=tuple(f"Line {line}: {note}" for line, note in notes),
        open_lines=tuple(sorted(draft.open_lines)),
    )


def _refuse_past(most: int, lines: list[int], what: str) -> None:
    if len(lines) > most:
        raise NotAnOutline(lines[most], f"An outline may have at most {most} {what}.")


def _read_title(draft: PolicyDraft) -> str:
    first = next(iter(draft.root.children), draft.root)
    title = first.text if first.kind == "heading" and first.level == 1 else ""
    draft.subject = content(title)
    return title or "Policy"


def _read_keywords(draft: PolicyDraft) -> tuple[str, ...]:
    for block in draft.unused():
        if found := re.fullmatch(r"keywords(?::(.*))?", block.text, re.I):
            parts = [found[1] or "", *(child.text for child in block.walk())]
            draft.used.update((block, *block.walk()))
            words = (word.strip(" .\"'") for word in re.split("[,;]", ",".join(parts)))
            return tuple(dict.fromkeys(filter(None, words)))
    draft.assume(1, 'No "Keywords:" line is given, so every document is read.')
    return ()


def _find_verdicts(draft: PolicyDraft) -> list[Statement]:
    statements = find_statements(draft)
    _refuse_past(MAX_VERDICTS, [statement.block.line for statement in statements], "verdict rules")
    if statements:
        return statements
    blocks = list(draft.root.walk()) or [draft.root]
    prose = [block for block in blocks if block.kind == "paragraph"]
    if prose and not any(block.kind == "item" and re.search(r"\d", block.text) for block in blocks):
        raise NotAnOutline(prose[0].line, "No verdicts can be read in this prose.")
    under_heading = [block for block in blocks if "verdict" in block.headings.casefold()]
    raise NotAnOutline(
        (under_heading[:2] or blocks)[-1].line,
        'The agenda has no verdicts, such as "- **High** if the score is 8 or more".',
    )


def _require_points(verdicts: list[PolicyVerdict], awards: tuple[Award, ...]) -> None:
    for test in (test for verdict in verdicts for test in verdict.tests):
        if isinstance(test, ScoreTest) and not awards:
            raise NotAnOutline(test.line, "This tests a score, but no list gives any points.")


def _spare_label(
    draft: PolicyDraft, verdicts: list[PolicyVerdict], default: PolicyVerdict | None
) -> PolicyVerdict | None:
    """A label that the introduction announces but no rule gives can only be the default."""
    ruled = {verdict.label.casefold() for verdict in (*verdicts, *filter(None, [default]))}
    for block in draft.unused():
        labels = declared_labels(block.text)
        spare = [label for label in labels if label.casefold() not in ruled]
        if len(spare) == len(labels):
            continue
        if len(spare) == 1 and not default:
            draft.assume(block.line, f"{spare[0]} has no rule, so it is given when none applies.")
            return PolicyVerdict(spare[0], (), block.line)
        if spare:
            raise NotAnOutline(block.line, f'No rule that gives "{spare[0]}" can be read.')
    return default


def _scores(start: Fraction, awards: tuple[Award, ...]) -> NumberRange:
    falls, rises = any(a.points < 0 for a in awards), any(a.points > 0 for a in awards)
    return NumberRange(None if falls else start, None if rises else start)


def _order_terms(
    draft: PolicyDraft, scope: Scope, awards: tuple[Award, ...], verdicts: list[PolicyVerdict]
) -> dict[str, Term]:
    """The terms that decide something come first."""
    tests = [test for verdict in verdicts for test in verdict.tests]
    matches = [scope.match, *(award.only for award in awards)]
    matches += [test.match for test in tests if isinstance(test, CountTest)]
    used = {test.term for match in matches for test in match} | {a.fact[0] for a in awards}
    terms = sorted(draft.terms.values(), key=lambda term: (term.name not in used, term.line))
    return {term.name: term for term in terms}


def _list_the_rest(draft: PolicyDraft, scope: Scope, terms: dict[str, Term]) -> None:
    """What no pass took is listed, and what defines the subject is handed to the reading model."""
    guidance: list[str] = []
    room = MAX_GUIDANCE_CHARACTERS
    for block in draft.unused():
        if block.kind == "heading" and (block.children or not re.search(r"\d", block.text)):
            continue
        text = " ".join(s for s in sentences(block.text) if s not in scope.sentences)
        if block.kind == "paragraph" and text.endswith(":"):
            items = [item for item in block.items if item not in draft.used]
            items = [item for item in items if item.text not in scope.sentences]
            text = f"{text} {'; '.join(item.text for item in items)}".strip()
            draft.used.update(items)
        if terms and text and _describes_subject(block) and len(text) <= room:
            guidance.append(text)
            room -= len(text)
            draft.assume(block.line, f'Not computed, but shown to the reading model: "{text}"')
        elif _matters(text) or (text and block.kind == "item"):
            draft.leave_out(block.line, text, matters=_matters(text))
        elif text:
            draft.assume(block.line, f'Taken as description, and not computed: "{text}"')
    if guidance:
        first = next(iter(terms.values()))
        description = f"{first.description}. Background: {' '.join(guidance)}"
        terms[first.name] = replace(first, description=description)


def _describes_subject(block: Block) -> bool:
    return bool(GLOSSARY.search(block.headings)) and not re.search(r"\bpoints?\b", block.text)


def _matters(text: str) -> bool:
    return bool(_ARITHMETIC.search(with_digits(re.sub(r"\bone\b", "", text))))
