"""One condition of a verdict becomes a threshold on the score, or a count of rows."""

import re
from fractions import Fraction

from formulas.compiling.outline.draft import PolicyDraft
from formulas.compiling.outline.errors import OutlineError
from formulas.compiling.outline.mentions import TELLING, find_mentions
from formulas.compiling.outline.number_ranges import NumberRange
from formulas.compiling.outline.policy import CountTest, Is, Match, ScoreTest, Test
from formulas.compiling.outline.quantities import (
    PREAMBLE,
    SCORE,
    counts_rows,
    number_first,
    opens_with_quantity,
    score_span,
    take_quantity,
)
from formulas.compiling.outline.recency import UNIT, YEARS
from formulas.compiling.outline.scope import Scope, narrowed
from formulas.compiling.outline.words import content, split_aside, with_digits

Ways = list[tuple[Test, ...]]

_HABITUAL = re.compile(
    r"\b(consistent(?:ly)?|frequent(?:ly)?|repeatedly|regularly|often|pattern of)\b", re.I
)
_HABIT = 3
_UNCOUNTABLE = re.compile(
    r"\b(average|mean|median|majority|ratio|in a row|consecutive)\b|^(most|all|half)\b"
    r"|^\D{0,16}[\d.]+ ?(%|percent)|^\D{0,16} half of\b",
    re.I,
)
_WINDOW = re.compile(
    rf",? (?:(?:with)?in|during|over|from) the (?:last|past) (\d{{1,4}} )?{UNIT}", re.I
)


def read_condition(draft: PolicyDraft, scope: Scope, text: str, line: int) -> Ways:
    """The ways to meet a condition: none, when it can't be expressed."""
    ways: Ways = []
    for alternative in _split(text, "or"):
        parts = _split(alternative, "and|but")
        if any(_is_inexpressible(part) for part in parts):
            draft.leave_out(line, alternative)
        else:
            ways.append(tuple(_test(draft, scope, part, line) for part in parts))
    return ways


def _split(text: str, joiner: str) -> list[str]:
    """Splits only where a whole new condition starts, so "2 or more mild or severe" stays one."""
    if score_span(split_aside(text)[0]):
        return [text]
    start, parts = 0, []
    for found in re.finditer(
        rf"[,;]? (?:{joiner}) (?!(?:more|fewer|less) (?!than))(?:if |when )?", text, re.I
    ):
        before, rest = text[start : found.start()], text[found.end() :]
        opens = opens_with_quantity(rest) or (SCORE.match(rest) and re.search(r"\d", rest))
        in_range = re.search(r"between \S+$", before, re.I)
        in_aside = before.count("(") > before.count(")")
        stands = score_span(split_aside(before)[0]) or opens_with_quantity(before)
        is_noun = re.match(r"an? \S+( \S+)?$", rest)
        if opens and stands and not is_noun and not in_range and not in_aside:
            parts.append(before)
            start = found.end()
    return [*parts, text[start:]]


def _is_inexpressible(text: str) -> bool:
    text = split_aside(text)[0]
    about_score = re.search(r"\b(score|points)\b", text, re.I) and re.search(r"\d", text)
    unread_score = about_score and not score_span(text) and not counts_rows(text)
    return not content(text) or bool(_UNCOUNTABLE.search(text) or unread_score)


def _test(draft: PolicyDraft, scope: Scope, text: str, line: int) -> Test:
    text = text.rstrip(" .;,")
    phrase, aside = split_aside(text)
    if span := score_span(phrase):
        if span.is_empty:
            raise OutlineError(line, f'No score can meet "{text}".')
        if aside and not re.search("weight|inclusive", aside):
            draft.leave_out(line, aside, matters=False)
        return ScoreTest(span, text, line)
    phrase, within = PREAMBLE.sub("", with_digits(phrase)), None
    if window := _WINDOW.search(phrase):
        within = int(window[1] or 1) * YEARS[window[2].lower()]
        phrase = _WINDOW.sub("", phrase)
    span, phrase, is_vague = _how_many(draft, number_first(phrase), text, line)
    if span.is_empty:
        raise OutlineError(line, f'No number of documents can meet "{text}".')
    own = _rows(draft, scope, phrase, aside, line)
    match = narrowed(scope.match, own)
    doubtful: Match = ()
    if scope.limited_to and not scope.limited_to & content(text):
        doubtful = tuple(test for test in match if test not in own)
    if doubtful:
        draft.assume(line, f"The rule on line {doubtful[0].line} is applied to this condition too.")
    return CountTest(span, match, text, line, within, is_vague, doubtful)


def _how_many(
    draft: PolicyDraft, phrase: str, text: str, line: int
) -> tuple[NumberRange, str, bool]:
    if not re.search(r"\b(in|of) (the )?same\b", phrase) and (found := take_quantity(phrase)):
        span, rest, _ = found
        said = phrase.removesuffix(rest).strip()
        if span.low and (said.isdigit() or (span.low > 1 and not re.search(r"\d", said))):
            draft.assume(line, f'"{said}" is read as {span.low} or more documents.')
        return found
    if inner := re.search(r" (?:in|by|across) (\d.*|at least .*|multiple .*|several .*)", phrase):
        found = take_quantity(inner[1])
        if found and len(found[1].split()) == 1:
            span, _, is_vague = _how_many(draft, inner[1], text, line)
            return span, phrase[: inner.start()], is_vague
    if habit := _HABITUAL.search(phrase):
        draft.assume(line, f'"{habit[0]}" is read as {_HABIT} or more documents.')
        return NumberRange(Fraction(_HABIT)), " ".join(_HABITUAL.sub("", phrase).split()), True
    draft.assume(line, f'"{text}" gives no number of documents; one is taken to be enough.')
    is_plural = any(re.fullmatch(r"\w+[^s]s", word) for word in phrase.split()[:2])
    return NumberRange(Fraction(1)), phrase, is_plural


def _rows(draft: PolicyDraft, scope: Scope, phrase: str, aside: str, line: int) -> Match:
    """The defined values that the phrase names or, if they don't say it all, a new flag."""
    mentions = find_mentions(draft, phrase, line)
    # In "incidents (major or total)" the brackets say which.
    named = find_mentions(draft, aside, line)
    fresh = {test.term for test in named.match} - {test.term for test in mentions.match}
    if fresh and not named.unexplained and not mentions.unexplained:
        phrase, aside = f"{phrase} ({aside})", ""
        mentions = find_mentions(draft, phrase, line)
    general = {test.term for test in scope.match}
    said = f"{phrase} ({aside})" if aside else phrase
    specific = any(test.term not in general for test in mentions.match)
    if mentions.match and not mentions.unexplained and (specific or len(phrase.split()) <= 4):
        draft.assume(line, f'"{phrase}" is read as rows where {_in_words(mentions.match)}.')
        if aside:
            draft.assume(line, f'"{aside}" is taken as a remark, not as a further condition.')
        return mentions.match
    if (
        not (mentions.match or named.match)
        and len(content(phrase)) == 1
        and content(phrase) <= TELLING | draft.subject
    ):
        draft.assume(line, f'"{said}" is read as every relevant document.')
        return ()
    label = re.sub(
        r"^\w+ (?:describ|report|mention|say|call|use|show)\w* (?:(?:it|as|an?|of) )*", "", phrase
    )
    term = draft.add_term(
        label, f"Whether the document fits this description: {said}", {}, line, nameable=False
    )
    draft.assume(line, f'"{said}" is not made of defined values; it becomes the flag {term.name}.')
    kept = tuple(test for test in mentions.match if test.term in general)
    return (*kept, Is(term.name, (True,), line))


def _in_words(match: Match) -> str:
    return " and ".join(
        f"{test.term} is {'not ' * test.negated}{' or '.join(map(str, test.values))}"
        for test in match
    )
