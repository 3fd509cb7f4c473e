"""A verdict's conditions, as the ways in which they can be met."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import product

from formulas.compiling.outline.amounts import age_of, figure, range_of
from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import NotAnOutline
from formulas.compiling.outline.number_ranges import NumberRange
from formulas.compiling.outline.policy import Aged, CountTest, ScoreTest, Test
from formulas.compiling.outline.rows import read_rows
from formulas.compiling.outline.syntax import Part, parse

MAX_WAYS = 200
# The agenda check probes each of them with all the others met.
MAX_TOGETHER = 30

# Any one of them is enough, and all of its tests must hold.
Ways = list[tuple[Test, ...]]

HINT = (
    'A condition tests the score ("the score is 8 or more") or counts documents ("2 or more '
    'injuries in the last 30 days"). Join conditions with "and", "or" or "unless".'
)


def read_conditions(draft: Draft, part: Part, block: Block) -> Ways:
    """`part` is the grammar's `conditions`, and the list that it may open is under `block`."""
    line, opener = block.line, part.part("list")
    own = [_either(draft, each, line) for each in part.parts("either")]
    if own and not opener:
        if block.items:
            raise NotAnOutline(
                line, 'To add the list below, end this line with "and all of these:".'
            )
        return own[0] if len(own) == 1 else every([own[0], _none_of(own[1], line)], line)
    if not block.items:
        raise NotAnOutline(line, 'No list follows this line. Start each condition with "- ".')
    joins = {word for item in block.items for word in _join_words(item.text)}
    needs_all = bool(opener and opener.words.startswith(("all", "both")))
    joins |= {"and" if needs_all else "or"} if opener else set()
    if len(joins) > 1 or (not joins and len(block.items) > 1):
        cause = (
            'Say how the list is joined: "if any of the following:" or "if all of the following:".'
        )
        raise NotAnOutline(line, cause)
    parts = [read_item(draft, item) for item in block.items]
    ways = every(parts, line) if joins == {"and"} else [way for each in parts for way in each]
    if own and len(own[0]) > 1 and part.part("and"):
        raise _mixed(line)
    return every([*own, ways], line) if part.part("and") else [*(own[0] if own else ()), *ways]


def _join_words(text: str) -> list[str]:
    return re.findall(r"^(?:and|or)\b|\b(?:and|or)$", text.lower())


def read_item(draft: Draft, item: Block) -> Ways:
    text = re.sub(r"^(?:(?:and|or) )?(?:if )?|[,;]? (?:and|or)$|,$", "", item.text, flags=re.I)
    with draft.reading():
        if not (part := parse("conditions", text)):
            raise NotAnOutline(item.line, f'"{text}" can\'t be read as a condition. {HINT}')
        return read_conditions(draft, part, item)
    return []


def _mixed(line: int) -> NotAnOutline:
    cause = '"and" and "or" can be grouped in two ways here. Add brackets: "A or (B and C)".'
    return NotAnOutline(line, cause)


def _either(draft: Draft, either: Part, line: int) -> Ways:
    ands = [joiner for both in either.parts("both") for joiner in both.parts("and")]
    ors = either.parts("or")
    if (
        ands
        and ors
        and (any(j.words[0] == "," for j in ands) or any(j.words[0] == "o" for j in ors))
    ):
        raise _mixed(line)
    ways: Ways = []
    after_count = False
    for both in either.parts("both"):
        tests: list[Ways] = []
        for test in both.parts("test"):
            if inner := test.part("either"):
                tests.append(_either(draft, inner, line))
            if score := test.part("score_test"):
                if after_count and not score.part("score") and "point" not in score.words:
                    raise NotAnOutline(line, f'Say what "{score.text}" measures. {HINT}')
                tests.append([(_score(score, line),)])
            if count := test.part("count_test"):
                tests.append([(read_count(draft, count, line),)])
            after_count = not score
        ways += every(tests, line)
    return ways


def _score(test: Part, line: int) -> ScoreTest:
    if signs := test.parts("sign"):
        low, high = map(figure, test.parts("number"))
        span = NumberRange(low, high, *(sign.words == "<" for sign in signs))
    elif written := test.part("range"):
        span = range_of(written, line)
    elif figure(test["amount"]):
        n = test["amount"].text
        raise NotAnOutline(line, f'Write "{n} or more", "{n} or less" or "exactly {n}".')
    else:
        span = NumberRange(Fraction(0), Fraction(0))
    return ScoreTest(span, test.text, line)


def read_count(draft: Draft, test: Part, line: int) -> CountTest:
    quantity, times, rows = test.part("quantity"), test.part("times"), test["rows"]
    stated = quantity if quantity and quantity.words not in ("a", "an", "any") else None
    if (stated and times) or (quantity and quantity.within("unit")):
        raise NotAnOutline(line, f'"{test.text}" can\'t be read as one count. {HINT}')
    counter = stated or times or test
    adverb = re.search(r"\b(consistently|frequently)\b", rows.words) if counter is test else None
    vague = adverb or re.search("multiple|several|consistent|frequent|pattern", counter.words)
    vague = vague if adverb or counter is not test else None
    if written := counter.part("range"):
        span = range_of(written, line)
    elif counter.words == "no" or (counter.part("number") and not figure(counter)):
        span = NumberRange(high=Fraction(0))
    elif vague:
        span = NumberRange(Fraction(2 if vague[0] == "multiple" else 3))
        draft.assume(line, f'"{vague[0].capitalize()}" is read as {span.low} or more documents.')
    else:
        number = counter.part("number")
        span = NumberRange(
            figure(number) if number else Fraction(1 + (bool(times) and "twice" in counter.words))
        )
        if number:
            draft.assume(line, f'"{number.text}" is read as {number.words} or more documents.')
    ages = (Aged(age_of(age, line), line) for age in test.parts("age"))
    is_one = bool(quantity and re.fullmatch(r"an?|((at least|exactly) )?1", quantity.words))
    is_one |= bool(
        quantity
        and quantity.words in ("no", "any", "1 or more")
        and rows.words.split(" in ")[0][-1] != "s"
    )
    match = read_rows(draft, rows, line, "one" if is_one else "many" if quantity else "other")
    return CountTest(span, (*match, *ages), test.text, line, bool(vague))


def _none_of(ways: Ways, line: int) -> Ways:
    def failing(test: Test) -> Ways:
        spans = test.span.outside
        if isinstance(test, CountTest):
            spans = [span for span in spans if span.high is None or 0 in span]
        return [(replace(test, span=span, text=f"unless {test.text}"),) for span in spans]

    return every([[way for test in each for way in failing(test)] for each in ways], line)


def every(parts: list[Ways], line: int) -> Ways:
    ways: Ways = [()]
    for part in parts:
        if len(ways) * len(part) > MAX_WAYS:
            raise NotAnOutline(line, f"These conditions combine in more than {MAX_WAYS} ways.")
        ways = [left + right for left, right in product(ways, part)]
        if any(len(way) > MAX_TOGETHER for way in ways):
            raise NotAnOutline(line, f"At most {MAX_TOGETHER} conditions may have to hold at once.")
    return ways
