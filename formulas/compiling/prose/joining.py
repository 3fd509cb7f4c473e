"""Joins the rules of every sentence into a policy."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from formulas.compiling.outline.amounts import DAY, YEARS, age_of, range_of
from formulas.compiling.outline.conditions import Ways, every, unless
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import NotAnOutline, OutlineError
from formulas.compiling.outline.scope import refuse_unreachable
from formulas.compiling.outline.syntax import parse
from formulas.compiling.outline.thresholds import measure_of, settled
from formulas.compiling.policy import (
    Aged,
    Award,
    Band,
    CountTest,
    Is,
    Match,
    NumberRange,
    Policy,
    PolicyVerdict,
    ScoreTest,
    Test,
    any_of,
    negation,
    or_undated,
)
from formulas.compiling.policy.words import content, number, stems
from formulas.compiling.prose.rules import NONE, Condition, Rule
from formulas.compiling.prose.sentences import Sentence, cue, numbers, without_age

NO_VERDICT = "No verdict"
_SHARES = {"hal": "1/2", "dou": "2", "tri": "3", "qua": "1/4", "thi": "1/3"}
_IDLE = content("document note review report entry message record anything mention describe say")

Said = Sequence[tuple[Sentence, Rule]]


class Joiner:
    """Raises `OutlineError`, with the line of a rule that does not fit with the others."""

    def __init__(self, draft: Draft, said: Said, document: str) -> None:
        self._draft, self._said = draft, said
        self._nouns = set(stems(document)[-1:])
        self._flags: dict[frozenset[str], Is] = {}

    def policy(self, labels: Sequence[str]) -> Policy:
        awards, bands = self._awards(), self._bands()
        verdicts = self._in_order(self._verdicts())
        if not verdicts:
            raise OutlineError(1, "No sentence gives a verdict.")
        scoring = [t.line for v in verdicts for t in v.tests if isinstance(t, ScoreTest)]
        scoring += [s.line for s, rule in self._said if rule.weight or rule.points]
        if scoring and not awards:
            raise OutlineError(scoring[0], "This needs a score, but no rule gives any points.")
        defaults = {
            r.verdict: PolicyVerdict(r.verdict, (), s.line) for s, r in self._of("otherwise")
        }
        for rival in list(defaults.values())[1:]:
            raise OutlineError(rival.line, "Only one verdict can take every other case.")
        default = next(iter(defaults.values()), None)
        policy = Policy(
            title=self._draft.title,
            terms=self._draft.terms,
            verdicts=tuple(verdicts),
            default=default or verdicts[-1],
            scope=self._scope(),
            awards=awards,
            start=self._figure("start at") or Fraction(0),
            limits=NumberRange(self._figure("floor at"), self._figure("cap at")),
            bands=bands,
        )
        refuse_unreachable(policy)
        try:
            return settled(self._draft, policy, default, {})
        except NotAnOutline as gap:
            spare = [label for label in labels if label not in policy.labels]
            label = spare[0] if len(spare) == 1 else NO_VERDICT
            self._draft.assume(gap.line, f'"{label}" is given when no rule applies.')
            return settled(self._draft, policy, PolicyVerdict(label), {})

    def _of(self, *kinds: str) -> Said:
        return [(sentence, rule) for sentence, rule in self._said if rule.do in kinds]

    def _rows(self, fact: str, line: int) -> Match:
        """ "Missed sessions" and "a note that mentions a missed session" are the same flag."""
        told, age = without_age(fact)
        aged = (Aged(age_of(age, line), line),) if age else ()
        if (key := frozenset(content(told) - _IDLE)) <= self._nouns:
            return aged
        # Complaints from staff are not those about staff, and "or" is not "and".
        key |= {word.replace("by", "from") for word in re.findall(r"\b(?:from|by|or)\b", told)}
        if key not in self._flags:
            question = f"The document is, or tells of, this: {told}"
            self._flags[key] = Is(self._draft.define(told, question, {}, line).name, line=line)
        return (self._flags[key], *aged)

    def _some(self, fact: str, line: int) -> Match:
        if not (rows := self._rows(fact, line)) and fact:
            raise OutlineError(line, f'"{fact}" does not tell some documents from others.')
        return rows

    def _scope(self) -> Match:
        scope: Match = ()
        kept: dict[int, list[Match]] = {}
        for sentence, rule in self._of("ignore", "ignore older than", "count only"):
            line, spared = sentence.line, self._some(rule.unless, sentence.line)
            rows = self._some(rule.what, line) or (Aged(_older(sentence, rule), line),)
            if rule.do == "count only":
                kept.setdefault(sentence.number, []).extend(
                    filter(None, [or_undated(rows), spared])
                )
            else:
                scope += negation(rows + negation(spared), line)
        return scope + tuple(clause for choices in kept.values() for clause in any_of(choices))

    def _awards(self) -> tuple[Award, ...]:
        awards: list[Award] = []
        for sentence, rule in self._of("add", "subtract"):
            line = sentence.line
            flag, *aged = self._some(rule.what, line)
            if not isinstance(flag, Is):
                raise OutlineError(line, "Only something that a document tells can have points.")
            fact, only = (flag.term, True), (*aged, *negation(self._some(rule.unless, line)))
            if any((award.fact, award.only) == (fact, only) for award in awards):
                raise OutlineError(line, f'"{rule.what}" already has points.')
            points = number(rule.points) * (1 if rule.do == "add" else -1)
            awards.append(Award(rule.what, fact, points, only, line))
        if len(awards) > 1:
            self._draft.assume(awards[0].line, "A document earns the points of every rule it fits.")
        for sentence, rule in self._of("multiply"):
            rows, extra = self._some(rule.what, sentence.line), _weight(sentence, rule) - 1
            awards += [replace(a, points=a.points * extra, only=a.only + rows) for a in awards]
        return tuple(awards)

    def _bands(self) -> tuple[Band, ...]:
        bands = {Fraction(0): Band(Fraction(0), True, Fraction(1))}
        start = Fraction(0)
        for sentence, rule in sorted(self._of("weigh newer than"), key=lambda s: _years(s[1].age)):
            bands[start] = Band(start, not start, _weight(sentence, rule), sentence.line)
            start = _years(rule.age)
            bands[start] = Band(start, False, Fraction(1), sentence.line)
        for sentence, rule in self._of("weigh older than"):
            age, weight = _older(sentence, rule).ends[0], _weight(sentence, rule)
            bands[age] = Band(
                age, False, weight, sentence.line, self._some(rule.unless, sentence.line)
            )
        return tuple(bands[age] for age in sorted(bands)) if len(bands) > 1 else ()

    def _figure(self, kind: str) -> Fraction | None:
        for sentence, _ in self._of(kind)[1:]:
            raise OutlineError(sentence.line, f'There can be only one "{kind}".')
        signed = ((f"-{r.points}" in s.words, number(r.points)) for s, r in self._of(kind))
        return next((-figure if is_negative else figure for is_negative, figure in signed), None)

    def _verdicts(self) -> list[tuple[bool, PolicyVerdict]]:
        """Each with whether it says that it comes before the others."""
        found = []
        for sentence, rule in self._of("verdict"):
            line = sentence.line
            ways: Ways = [(self._test(condition, line),) for condition in rule.when]
            ways = every([[way] for way in ways], line) if rule.needs == "all" else ways
            ways = unless(ways, [(self._test(each, line),) for each in rule.except_when], line)
            verdict = PolicyVerdict(rule.verdict, tuple(dict.fromkeys(ways)), line)
            found.append((bool(cue("overriding", sentence.words)), verdict))
        return found

    def _in_order(self, verdicts: list[tuple[bool, PolicyVerdict]]) -> list[PolicyVerdict]:
        """Overrides first. Then "8 or more" before "4 or more", and otherwise in written order."""
        said = self._of("verdict", "otherwise")
        ranks = list(dict.fromkeys(rule.verdict for _, rule in said))
        alone = [(v.label, way[0]) for _, v in verdicts for way in v.ways if len(way) == 1]
        stricter = {
            (ranks.index(label), ranks.index(rival))
            for label, test in alone
            for rival, other in alone
            if label != rival and measure_of(test) == measure_of(other)
            if test.span & other.span == test.span != other.span
        }
        # An agenda that begins with its mildest verdict ends with the one that wins.
        is_rising = bool(stricter) and all(first > second for first, second in stricter)
        way = -1 if is_rising or (said and said[0][1].do == "otherwise") else 1

        def rank(each: tuple[bool, PolicyVerdict]) -> tuple[int, ...]:
            place = ranks.index(each[1].label)
            return not each[0], sum(second == place for _, second in stricter), place * way

        return [verdict for _, verdict in sorted(verdicts, key=rank)]

    def _test(self, condition: Condition, line: int) -> Test:
        written = parse("range", condition.score or condition.count.replace(NONE, "0 or fewer"))
        if not written:
            raise OutlineError(line, f"This is no number or range: {condition}.")
        span = range_of(written, line)
        if condition.score:
            return ScoreTest(span, str(condition), line)
        window = [Aged(NumberRange(high=_years(age)), line) for age in [condition.in_last] if age]
        return CountTest(span, (*self._rows(condition.of, line), *window), str(condition), line)


def _years(age: str) -> Fraction:
    count, period = age.split()
    return number(count) * YEARS[period.rstrip("s")]


def _older(sentence: Sentence, rule: Rule) -> NumberRange:
    count = re.escape(rule.age.split()[0])
    is_closed = re.search(rf"least {count} |\b{count} \w+( old)? or (more|older)", sentence.words)
    return NumberRange(_years(rule.age) - DAY * bool(is_closed), low_open=True)


def _weight(sentence: Sentence, rule: Rule) -> Fraction:
    if not (figures := numbers(rule.weight)):
        return Fraction(_SHARES[rule.weight[:3]])
    if re.search(r"\b(reduc|less|more\b(?! than)|extra|increas|divid|los[et]|cut)", sentence.rest):
        raise OutlineError(sentence.line, 'Give the weight itself, as in "counts for 75%".')
    return number(figures[0]) / (100 if "%" in rule.weight else 1)
