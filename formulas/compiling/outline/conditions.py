"""A verdict's conditions, as the ways in which they can be met."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import pairwise, product

from formulas.compiling.outline.amounts import age_of, figure, range_of
from formulas.compiling.outline.blocks import Block
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import NotAnOutline, refusal, refuse_word
from formulas.compiling.outline.rows import read_rows
from formulas.compiling.outline.syntax import Part, find, parse
from formulas.compiling.policy import Aged, CountTest, NumberRange, ScoreTest, Test, terms_of

MAX_WAYS = 200
# The agenda check probes each of them with all the others met.
MAX_TOGETHER = 30

# Any one of them is enough, and all of its tests must hold.
Ways = list[tuple[Test, ...]]


def read_conditions(draft: Draft, part: Part, block: Block) -> Ways:
    """`part` is the grammar's `conditions`, and the list that it may open is under `block`."""
    line, opener = block.line, part.part("list")
    own = [_either(draft, each, line) for each in part.parts("either")]
    if own and not opener:
        if block.items:
            raise refusal(line, "joining")
        return own[0] if len(own) == 1 else unless(own[0], own[1], line)
    if not block.items:
        raise refusal(line, "no_list")
    joins = {word for item in block.items for word in _join_words(item.text)}
    needs_all = bool(opener and opener.words.startswith(("all", "both")))
    joins |= {"and" if needs_all else "or"} if opener else set()
    if len(joins) > 1 or (not joins and len(block.items) > 1):
        raise refusal(line, "joining")
    parts = [read_item(draft, item) for item in block.items]
    ways = every(parts, line) if joins == {"and"} else [way for each in parts for way in each]
    if own and len(own[0]) > 1 and part.part("and"):
        raise refusal(line, "mixed")
    return every([*own, ways], line) if part.part("and") else [*(own[0] if own else ()), *ways]


def _join_words(text: str) -> list[str]:
    return re.findall(r"^(?:and|or)\b|\b(?:and|or)$", text.lower())


def read_item(draft: Draft, item: Block) -> Ways:
    text = re.sub(r"^(?:(?:and|or) )?(?:if )?|[,;]? (?:and|or)$|,$", "", item.text, flags=re.I)
    with draft.reading():
        if not (part := parse("conditions", text)):
            raise refusal(item.line, "condition", text)
        return read_conditions(draft, part, item)
    return []


def _either(draft: Draft, either: Part, line: int) -> Ways:
    boths = either.parts("both")
    ands, ors = [j.words for both in boths for j in both.parts("and")], either.parts("or")
    if ands and ors and (any(j[0] == "," for j in ands) or any(j.words[0] == "o" for j in ors)):
        raise refusal(line, "mixed")
    ways: Ways = []
    for both in boths:
        ways += every(
            [ways for test in both.parts("test") for ways in _test(draft, test, line)], line
        )
    for before, test in pairwise(test for both in boths for test in both.parts("test")):
        _refuse_shared(either, before, test, line)
    return ways


def _test(draft: Draft, test: Part, line: int) -> list[Ways]:
    found = [_either(draft, inner, line) for inner in test.parts("either")]
    found += [[(_score(score, line),)] for score in test.parts("score_test")]
    return found + [[(read_count(draft, count, line),)] for count in test.parts("count_test")]


def _refuse_shared(either: Part, before: Part, test: Part, line: int) -> None:
    """Refuses two tests that may share a noun or a window, as "over 2 but under 5 notes" do."""
    for one, other in ((before, test), (test, before)):
        score = one.part("score_test")
        is_bare = score and not score.part("score") and "point" not in score.words
        if is_bare and not other.part("score_test") and (one is test or not either.within("score")):
            raise refusal(line, "condition", one.text)
    ages = test.within("age") if test.part("count_test") else []
    is_apart = (
        before.part("score_test", "either")
        or before.within("age")
        or f"{before.words} ," in either.words
    )
    if ages and not is_apart:
        raise refusal(line, "window", ages[0].text)


def _score(test: Part, line: int) -> ScoreTest:
    if signs := test.parts("sign"):
        low, high = map(figure, test.parts("number"))
        span = NumberRange(low, high, *(sign.words == "<" for sign in signs))
    elif written := test.part("range"):
        span = range_of(written, line)
    elif figure(test["amount"]):
        raise refusal(line, "plain_score", test["amount"].text)
    else:
        span = NumberRange(Fraction(0), Fraction(0))
    return ScoreTest(span, test.text, line)


def read_count(draft: Draft, test: Part, line: int) -> CountTest:
    quantity, times, rows = test.part("quantity"), test.part("times"), test["rows"]
    stated = quantity if quantity and quantity.words not in ("a", "an", "any") else None
    if (stated and times) or (quantity and quantity.within("unit")):
        raise refusal(line, "condition", test.text)
    if not quantity:
        refuse_word("universal", rows.text, line, "condition")
    counter = stated or times or find("habit", rows.text)
    vague = counter and re.search("multiple|several|consistent|frequent|pattern", counter.words)
    if onwards := test.part("onwards"):
        if not (stated and stated.part("number")):
            raise refusal(line, "condition", test.text)
        is_least = re.search("more|least", onwards.words)
        span = NumberRange(figure(stated)) if is_least else NumberRange(high=figure(stated))
    elif counter and (written := counter.part("range")):
        span = range_of(written, line)
    elif counter and counter.words in ("no", "0"):
        span = NumberRange(high=Fraction(0))
    elif counter:
        span = NumberRange(
            Fraction(2 if vague[0] == "multiple" else 3) if vague else _least(counter)
        )
        draft.assume(
            line, f'"{counter.text.capitalize()}" is read as {span.low} or more documents.'
        )
    else:
        span = range_of(test["range"], line) if test.part("range") else NumberRange(Fraction(1))
    ages = (Aged(age_of(age, line), line) for age in test.parts("age"))
    is_one = quantity and re.fullmatch(r"an?|((at least|exactly) )?1", quantity.words)
    match = read_rows(draft, rows, line, "one" if is_one else "many" if quantity else "other")
    # "Fewer than 3 surveys" may be the documents in which the defined things are looked for.
    is_undefined = terms_of(match) & {*draft.questions.values()} and rows.text.isalpha()
    if span.high and is_undefined and len(draft.terms) > len(draft.questions):
        raise refusal(line, "lone_noun", rows.text)
    return CountTest(span, (*match, *ages), test.text, line, bool(vague))


def _least(counter: Part) -> Fraction:
    return figure(counter) + ("twice" in counter.words) + ("more than" in counter.words)


def unless(met: Ways, ways: Ways, line: int) -> Ways:
    def failing(test: Test) -> Ways:
        spans = test.span.outside
        if isinstance(test, CountTest):
            spans = [span for span in spans if span.high is None or 0 in span]
        return [(replace(test, span=span, text=f"unless {test.text}"),) for span in spans]

    def is_possible(way: tuple[Test, ...]) -> bool:
        spans = [test.span for test in way if isinstance(test, ScoreTest)]
        return not reduce(NumberRange.__and__, spans, NumberRange()).is_empty

    both = every([met, *([way for test in each for way in failing(test)] for each in ways)], line)
    return [way for way in both if is_possible(way)] or both


def every(parts: list[Ways], line: int) -> Ways:
    ways: Ways = [()]
    for part in parts:
        if len(ways) * len(part) > MAX_WAYS:
            raise NotAnOutline(line, f"These conditions combine in more than {MAX_WAYS} ways.")
        ways = [left + right for left, right in product(ways, part)]
        if any(len(way) > MAX_TOGETHER for way in ways):
            raise NotAnOutline(line, f"At most {MAX_TOGETHER} conditions may have to hold at once.")
    return ways
