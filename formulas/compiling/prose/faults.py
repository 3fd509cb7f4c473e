"""Holds a sentence's rules to its words: nothing may be invented, and nothing sure left out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from formulas.compiling.outline.syntax import find
from formulas.compiling.policy.words import content, stems
from formulas.compiling.prose.rules import (
    ANY,
    NONE,
    Form,
    Rule,
    Slots,
    condition_forms,
    joints,
    rule_forms,
)
from formulas.compiling.prose.sentences import Sentence, cue, in_digits, numbers, without_age

Read = Sequence[tuple[Sentence, Sequence[Rule]]]

_RULE_WORDS: tuple[str, ...] = (
    "plain",
    "ignoring",
    "only",
    "exception",
    "condition",
    "otherwise",
    "overriding",
)
_RULE_WORDS += (
    "both",
    "together",
    "either",
    "comparing",
    "adding",
    "subtracting",
    "costing",
    "weighing",
)
_COUNTED = re.compile(r"(\w+ than |at least )?\d+ (or \w+ )?\w+s\b")
_JOINING = 'For "and", a rule needs "all". For "or", it needs "any", or there are two rules.'
_OR_ELSE = 'If it is none, its author can start it with "Description:".'


def faults(
    sentence: Sentence, rules: Sequence[Rule], agenda: str, is_outline: bool
) -> Iterator[str]:
    """Each is worded for the model, which gets to correct it, and for the author."""
    misfits = [fault for rule in rules for fault in _misfits(sentence, rule, agenda)]
    yield from misfits
    # An outline is known to the last word, so the check of the whole seed does better than these.
    if misfits or is_outline:
        return
    if not rules:
        yield from (
            f'It says "{word}", but gave no rule. {_OR_ELSE}'
            for word in [sentence.rule_word]
            if word
        )
        return
    for rule in rules:
        yield from _unaskable(sentence, rule, agenda)
        yield from _mispaired(sentence, rule)
    yield from _left_out(sentence, rules)
    yield from _misjoined(sentence, rules)


def _misfits(sentence: Sentence, rule: Rule, agenda: str) -> Iterator[str]:
    """Some servers do not hold a reply to its schema."""

    def fits(slots: Slots, form: Form) -> bool:
        given = {k: v for k, v in slots.filled.items() if k not in ("do", "needs")}
        return given.keys() <= form.keys() and all(
            given.get(name, "") in choices if choices else name in (*given, "unless")
            for name, choices in form.items()
        )

    forms = rule_forms(sentence)
    conditions = condition_forms(sentence, is_scored=bool(cue("scoring", agenda)))
    if rule.do not in forms or bool(rule.when) != (rule.do == "verdict"):
        yield f"Its words allow only these rules: {', '.join(forms)}."
    elif not fits(rule, forms[rule.do]):
        yield f'"{rule.do}" takes these slots and choices: {forms[rule.do]}.'
    elif not all(any(fits(part, form) for form in conditions) for part in rule.parts[1:]):
        yield f"A condition takes these slots and choices: {conditions}."
    elif rule.verdict.lower() not in f"{sentence.heading} {sentence.text}".lower():
        yield f'It does not name the verdict "{rule.verdict}".'


def _unaskable(sentence: Sentence, rule: Rule, agenda: str) -> Iterator[str]:
    for fact in rule.facts:
        said = in_digits(without_age(fact)[0])
        if invented := [w for w in named(fact) if not content(w) <= content(agenda)]:
            yield f'The agenda never says "{invented[0]}". Use its own words.'
        elif (own := content(" ".join(named(said)))) and own.isdisjoint(content(sentence.text)):
            yield f'It does not speak of "{fact}". Use the words of this sentence.'
        elif found := find("age", said) or find("spanning", said) or find("times", said):
            yield f'"{found.text}" in "{fact}" is not something that one document can tell.'
        elif _COUNTED.match(said) and not cue("measures", said):
            yield f'"{fact}" counts documents. Give only what each of them has.'
    for condition in rule.when:
        if condition.count == ANY and re.match(r"(no|without) ", condition.of, re.I):
            yield f'"{condition.of}" may mean that no document has it. That is the count "{NONE}".'


def _mispaired(sentence: Sentence, rule: Rule) -> Iterator[str]:
    """A number, a sign or a window belongs to the part of the sentence that has its fact."""
    clauses = re.split(r"[;,] | and | but | or (?=an? |\d|the|if|at )|\| \|", sentence.words)
    pairs = [(rule.what, rule.points), *((c.of, c.count) for c in rule.when)]
    for fact, amount in [(fact, amount) for fact, amount in pairs if fact and amount]:
        shared = [len(content(fact) & content(clause)) for clause in clauses]
        homes = [c for c, n in zip(clauses, shared, strict=True) if n == max(shared)]
        home = " ; ".join(homes)
        stated = set(numbers(home)) - set(numbers(f"{in_digits(fact)} {' '.join(sentence.ages)}"))
        if amount in (ANY, NONE):
            stated -= {
                "1",
                *(n for c in rule.when if c.of != fact for n in numbers(c.score + c.count)),
            }
        if max(shared) and stated and set(numbers(home)).isdisjoint(numbers(amount)):
            yield f'The number beside "{fact}" is not {amount}.'
        adds, subtracts = cue("adding", home), cue("subtracting", home)
        if rule.points and bool(adds) != bool(subtracts) and bool(adds) != (rule.do == "add"):
            yield f'It says "{adds or subtracts}" of "{fact}", so "{rule.do}" is wrong.'


def _left_out(sentence: Sentence, rules: Sequence[Rule]) -> Iterator[str]:
    used = in_digits(_filled(rules))
    kinds, facts = {rule.do for rule in rules}, " ".join(f for r in rules for f in r.facts)
    missing = Counter(numbers(sentence.words)) - Counter(numbers(used))
    unused = [n for n in missing if n != "1" or re.search(r"\b1 point", sentence.words)]
    unused += [each for each in sentence.ages if each.split()[1].rstrip("s") not in used]
    unused += [each for each in sentence.weights if each not in used]
    unused += [label for label in sentence.labels if in_digits(label) not in used]
    if (word := cue("beyond", sentence.words)) and word not in facts.lower():
        yield f'No rule can say "{word}". Reword it, or write the seed in the seed language.'
    if not any(rule.unless or rule.except_when for rule in rules) and NONE not in used:
        unused += filter(None, [cue("exception", sentence.words)])
    if "otherwise" not in kinds:
        unused += filter(None, [cue("defaulting", sentence.words)])
    # "Not" may be the rule's own wording, as in "don't count" and "not more than 3".
    is_turned = any(s not in sentence.ranges and "or more" not in s for s in _spans(rules))
    if not (is_turned or cue("negation", used) or kinds & {"cap at", "floor at", "otherwise"}):
        own = r"no matter|(n't|\bnot|never|no longer) (\w+ )?(count|inclu|consid|use|scor|matter)"
        unused += filter(None, [cue("negation", re.sub(own, "", sentence.rest))])
    for word in dict.fromkeys(unused):
        yield f'No rule uses its "{word}".'


def _spans(rules: Sequence[Rule]) -> list[str]:
    return [condition.score or condition.count for rule in rules for condition in rule.when]


def _misjoined(sentence: Sentence, rules: Sequence[Rule]) -> Iterator[str]:
    if sum(len(rule.when) or 1 for rule in rules) > sentence.room:
        yield "It has fewer rules or conditions than this. Keep together what belongs together."
    for label in dict.fromkeys(rule.verdict for rule in rules if rule.when):
        own = [rule for rule in rules if rule.verdict == label and rule.when]
        used = {rule.needs for rule in own if len(rule.when) > 1} | ({"any"} if own[1:] else set())
        tests = [condition for rule in own for condition in rule.when]
        counted = [(frozenset(content(" ".join(named(c.of)))), c.in_last) for c in tests if c.of]
        stated = Counter(n for c in tests if c.count != ANY for n in numbers(c.score + c.count))
        if stated - Counter(numbers(sentence.words)) or (
            len(set(counted)) < len(counted) and len(own) == 1 and "any" in used
        ):
            yield "One of the conditions only repeats a part of another. Leave it out."
        ways, facts = joints(sentence), " ".join(c.of for c in tests).lower().split()
        said = {way for way, word in ways.items() if word not in facts}
        # In a sentence with one verdict, an "and" or "or" outside the facts joins conditions.
        is_missed = len(tests) > 1 and len(own) == len(rules) and not said <= used
        if ways and (is_missed or not used <= ways.keys()):
            words = " and ".join(f'"{word}"' for word in ways.values())
            yield f"It joins its conditions by {words}. {_JOINING}"


def named(text: str) -> list[str]:
    """The words that may name something in a document."""
    words = re.findall(r"[^\W\d][\w']*", text)
    return [w for w in words if content(w) and not any(cue(name, w) for name in _RULE_WORDS)]


def unused_words(sentence: Sentence, rules: Sequence[Rule], usual: set[str]) -> list[str]:
    """The named things that stand in no rule. `usual` has the stems of those that need not."""
    used = {*stems(_filled(rules)), *usual}
    return [w for w in dict.fromkeys(named(sentence.rest)) if rules and not content(w) <= used]


def dropped_facts(read: Read, usual: set[str]) -> Iterator[tuple[Sentence, str]]:
    """Unused words are surely no padding if they are the fact of some other rule."""
    facts = {
        f: content(" ".join(named(f))) - usual for _, own in read for r in own for f in r.facts
    }
    for sentence, rules in read:
        left = content(" ".join(unused_words(sentence, rules, usual)))
        for fact in [fact for fact, own in facts.items() if set() < own <= left][:1]:
            yield sentence, f'It also speaks of "{fact}".'


def doubts(sentence: Sentence, rules: Sequence[Rule], usual: set[str]) -> Iterator[str]:
    text = sentence.text
    if words := unused_words(sentence, rules, usual):
        yield f"No rule uses these words of it: {', '.join(words)}."
    if not sentence.rule_word and any(rule.do in ("ignore", "count only") for rule in rules):
        yield f'"{text}" may be only description, but was read as leaving documents out.'
    if not rules and (sentence.may_judge or find("arithmetic", text) or cue("ruling", text)):
        yield f'"{text}" may be a rule, but gave none.'


def _filled(rules: Sequence[Rule]) -> str:
    return " ".join(text for rule in rules for part in rule.parts for text in part.filled.values())
