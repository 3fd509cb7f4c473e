"""What a model has made of an agenda so far, and the seed and the findings that follow from it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from formulas.compiling.agenda_check import findings_of
from formulas.compiling.outline import is_outline
from formulas.compiling.outline.description import MAX_GUIDANCE_CHARACTERS
from formulas.compiling.outline.draft import Draft
from formulas.compiling.outline.errors import OutlineError
from formulas.compiling.policy import Policy, terms_of, with_guidance, write_seed
from formulas.compiling.policy.words import content
from formulas.compiling.prose.faults import doubts, dropped_facts, faults, named
from formulas.compiling.prose.joining import Joiner
from formulas.compiling.prose.rules import Rule, rule_forms
from formulas.compiling.prose.sentences import Sentence, read_sentences, spelled_in
from formulas.language import Finding, InvalidSeed, load
from holistic.text.lenient import Lenient

# Asked for, not enforced: without an end in its grammar, a small model can list words for ever.
Few = Annotated[list[str], Field(json_schema_extra={"maxItems": 12})]

UNCHECKED = (
    "A model read this agenda. Code checked that each rule's numbers, ages, verdicts and facts "
    "come from its sentence, and that none of the numbers, ages or verdicts was left out. Code "
    'can\'t check what the words mean, how "and" and "or" are grouped, or that a sentence which is '
    "shown as description is no rule. Compare each reading below with its sentence."
)


class Observations(Lenient):
    subject: str = ""
    document: str = ""
    verdicts: Few = []


class Plan(Lenient):
    keywords: Few = []


@dataclass(frozen=True)
class Reading:
    agenda: str
    observed: Observations
    plan: Plan
    # By the number of the sentence. One that has not been read yet is absent.
    rules: Mapping[int, list[Rule]] = field(default_factory=dict)

    @cached_property
    def labels(self) -> list[str]:
        return spelled_in(self.agenda, self.observed.verdicts)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return read_sentences(self.agenda, self.labels)

    @cached_property
    def unread(self) -> list[int]:
        """The model is not asked about a sentence that has the words for no rule."""
        return [s.number for s in self.sentences if rule_forms(s) and s.number not in self.rules]

    @cached_property
    def usual(self) -> set[str]:
        """The stems of what any sentence may speak of: the subject and its documents."""
        return content(f"{self.observed.subject} {self.observed.document}")

    def said(self, number: int) -> str:
        return "; ".join(map(str, self.rules[number])) or "no rule"


@dataclass(frozen=True)
class Judged:
    reading: Reading
    findings: list[Finding]
    # What is wrong with each sentence's rules, by its number.
    faults: dict[int, list[str]]
    seed: dict[str, Any] = field(default_factory=dict)
    assumptions: list[str] = field(default_factory=list)

    def wanted(self, most_unread: int | None = None) -> dict[int, list[str]]:
        """The sentences to ask for next, each with its faults."""
        return {**self.faults, **{number: [] for number in self.reading.unread[:most_unread]}}

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


def judge(reading: Reading) -> Judged:
    """There is a seed only once every sentence has been read, and has no fault of its own."""
    sentences = [each for each in reading.sentences if not each.is_background]
    read = [
        (s, reading.rules.get(s.number, [])) for s in sentences if s.number not in reading.unread
    ]
    is_whole = is_outline(reading.agenda)
    found = [(s, f) for s, rules in read for f in faults(s, rules, reading.agenda, is_whole)]
    found += [] if is_whole else dropped_facts(read, reading.usual)
    if found or reading.unread:
        return _faulty(reading, found)
    title = re.match(r"\s*# +(.+)", reading.agenda)
    draft = Draft(title[1].strip() if title else reading.observed.subject.capitalize() or "Policy")
    joiner = Joiner(draft, [(s, r) for s, rules in read for r in rules], reading.observed.document)
    try:
        policy = joiner.policy(reading.labels)
    except OutlineError as misfit:
        blamed = _on_line(sentences, misfit.line)
        return _faulty(reading, [(sentence, misfit.cause) for sentence in blamed], misfit.cause)
    seed = write_seed(_described(reading, draft, policy))
    try:
        findings = findings_of(load(seed), reading.agenda)
    except InvalidSeed as refusal:
        findings = refusal.findings
    findings += [
        Finding("warning", "words_not_in_seed", "agenda", f"Line {sentence.line}: {doubt}")
        for sentence, rules in read
        for doubt in doubts(sentence, rules, reading.usual)
        if not is_whole
    ]
    wrong: dict[int, list[str]] = {}
    for error in (finding.message for finding in findings if finding.severity == "error"):
        line = re.search(r"\bline (\d+)", error)
        for sentence in _on_line(sentences, int(line[1]) if line else 0):
            wrong.setdefault(sentence.number, []).append(error)
    return Judged(reading, findings, wrong, seed, [UNCHECKED] * (not is_whole) + draft.assumptions)


def _on_line(sentences: list[Sentence], line: int) -> list[Sentence]:
    """A list's lines belong to the sentence above it. With no line, any rule may be at fault."""
    start = max((each.line for each in sentences if each.line <= line), default=0)
    own = [each for each in sentences if each.line == start and line]
    return [each for each in own if rule_forms(each)] or [
        s for s in sentences if s.rule_word and rule_forms(s)
    ]


def _faulty(reading: Reading, found: list[tuple[Sentence, str]], cause: str = "") -> Judged:
    wrong: dict[int, list[str]] = {}
    for sentence, fault in (each for each in dict.fromkeys(found) if rule_forms(each[0])):
        wrong.setdefault(sentence.number, []).append(fault)
    messages = [f'Line {s.line}: "{s.text[:200]}" {f}' for s, f in dict.fromkeys(found)]
    messages = messages or [cause] * bool(cause)
    return Judged(reading, [Finding("error", "misread", "agenda", m) for m in messages], wrong)


def _described(reading: Reading, draft: Draft, policy: Policy) -> Policy:
    """Notes how each sentence was read, and passes on those that may explain a fact."""
    facts = content(" ".join(term.label for term in policy.terms.values()))
    guidance = ""
    for sentence in reading.sentences:
        line, text = sentence.line, sentence.text
        if reading.rules.get(sentence.number):
            draft.assume(line, f'"{text}" is read as: {reading.said(sentence.number)}.')
            continue
        explains = bool(content(" ".join(named(text))) & facts - reading.usual)
        explains &= len(guidance) + len(text) < MAX_GUIDANCE_CHARACTERS
        guidance += f" {text}" * explains
        draft.describe(line, text, is_passed_on=explains)
    # A count of all documents would be wrong if a filter hid some.
    is_filtered = all(terms_of(test.match) for test in policy.counts())
    keywords = tuple(dict.fromkeys(filter(None, map(str.strip, reading.plan.keywords))))
    return with_guidance(replace(policy, keywords=keywords * is_filtered), guidance.strip())
