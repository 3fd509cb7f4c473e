"""An agenda's sentences, and the numbers, ages and verdicts that code can find in each."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from formulas.compiling.outline.blocks import paragraphs
from formulas.compiling.outline.syntax import Part, find, find_all, parse
from formulas.compiling.outline.typography import plain
from formulas.compiling.policy.words import NUMBER, sentences, with_digits

_WORDS = tomllib.loads(Path(__file__).with_name("cues.toml").read_text("utf-8"))
_PERIOD = r"[ -](day|week|month|year)s?\b"
_AGE = re.compile(
    rf"(?:({NUMBER}) ?(?:-|to|and) ?(?=\d))?({NUMBER}|\b(?:an?|last|past|previous)){_PERIOD}"
)
_WEIGHT = re.compile(
    rf"\b(?:hal(?:f|ved?)|double[ds]?|triple[ds]?|quarter|third(?= of| as|$))\b"
    rf"|{NUMBER} ?(?:%|times)|(?:(?<=\bby )|(?<=\bx)|(?<=weight of )){NUMBER}(?! point)"
)
_WORDS_IN_A_KEY = 6


def cue(name: str, text: str) -> str:
    """The first word of the text that is in this list of `cues.toml`."""
    found = re.search(rf"(?<![\w-])(?:{''.join(_WORDS[name].splitlines())})(?![\w-])", text, re.I)
    return found[0] if found else ""


def in_digits(text: str) -> str:
    text = with_digits(text.lower())
    for said, meant in _WORDS["numbers"].items():
        text = re.sub(rf"\b{said}\b", meant, text)
    return text


def without_age(fact: str) -> tuple[str, Part | None]:
    """ "Minor notes older than 90 days" as what a document tells, and its age."""
    age = find("age", fact)
    return (" ".join(fact.replace(age.text, " ").split()) if age else fact), age


def numbers(text: str) -> list[str]:
    return [found.replace(",", "") for found in re.findall(NUMBER, text)]


@dataclass(frozen=True)
class Sentence:
    """A sentence that ends in a colon has its list with it."""

    number: int
    line: int
    text: str
    heading: str
    # The verdicts that it names.
    labels: tuple[str, ...]

    @property
    def key(self) -> str:
        """A small model keeps its place better if it begins each answer with the first words."""
        return " ".join([str(self.number), *re.findall(r"\w+", self.text)[:_WORDS_IN_A_KEY]])

    @cached_property
    def words(self) -> str:
        """In lower case, with numbers as digits, and without the verdicts' names."""
        text = self.text
        for label in self.labels:
            text = re.sub(_whole(label), "¤", text)
        return in_digits(text).rstrip(".")

    @cached_property
    def ages(self) -> list[str]:
        found = [(n, unit) for *ends, unit in _AGE.findall(self.words) for n in ends if n]
        return list(dict.fromkeys(f"1 {u}" if n.isalpha() else f"{n} {u}s" for n, u in found))

    @cached_property
    def weights(self) -> list[str]:
        return _WEIGHT.findall(self.words) if cue("weighing", self.words) else []

    @cached_property
    def ranges(self) -> list[str]:
        """Such as "8 or more". After "not", a range no longer means what the grammar says."""
        text = _AGE.sub("§", self.words)
        found = [part.text for part in find_all("range", text)]
        return [r for r in found if not re.search(rf"(not|n't|never) (\w+ )?{re.escape(r)}", text)]

    @cached_property
    def rest(self) -> str:
        """The words outside its ages and ranges."""
        text = _AGE.sub("§", self.words)
        for each in sorted(self.ranges, key=len, reverse=True):
            text = re.sub(_whole(each), "§", text)
        return text

    @cached_property
    def amounts(self) -> int:
        """How many of its numbers and ranges are no part of a fact, as "5 hours" is."""
        text = _AGE.sub("", self.words)
        for each in self.ranges:
            text = text.replace(each, "0")
        return sum(
            not cue("measures", after) for after in re.findall(rf"{NUMBER}[ -]?([a-z]*)", text)
        )

    @cached_property
    def room(self) -> int:
        """The most rules or conditions that it can have, by what could stand between two."""
        between = r"[,;|]|\b(?:and|or|but|otherwise|while|with|plus|unless|as well as)\b"
        return 1 + len(re.findall(between, self.rest))

    @cached_property
    def may_judge(self) -> bool:
        """It seems to give a verdict, though it names none that the model observed."""
        has_name = re.search(r"[a-z,] [\"']?[A-Z][a-z]", self.text)
        is_limit = cue("cap", self.words) or cue("floor", self.words)
        return bool(not is_limit and (self.ranges or (has_name and cue("condition", self.words))))

    @cached_property
    def is_background(self) -> bool:
        """It says that it is description, or it only lists the verdicts."""
        is_list = len(self.labels) > 1 and not numbers(self.words)
        is_list &= not cue("condition", self.words) and not cue("otherwise", self.words)
        return is_list or bool(parse("declared", self.text, whole=False))

    @cached_property
    def rule_word(self) -> str:
        """A word that shows that this is a rule, and so can't be passed over."""
        if self.is_background:
            return ""
        is_sure = numbers(self.words) or cue("condition", self.words)
        named = [v for v in self.labels if is_sure or not self.text.startswith(v)]
        found = find("age", self.words) or (numbers(self.words) and find("effect", self.words))
        spans = [] if cue("measures", self.words) else self.ranges
        sure = cue("surely", self.words) or next(iter(named + self.weights + spans), "")
        return sure or (found.text if found else "")


def _whole(words: str) -> str:
    return rf"(?<![\w.-]){re.escape(words)}(?![\w-]|\.\d)"


def spelled_in(agenda: str, labels: Sequence[str]) -> list[str]:
    """The labels that the agenda has, as it spells them. A small model names other things too."""
    text = " ".join(agenda.replace("*", "").split())

    def is_marked(label: str) -> bool:
        return label[0].isupper() and bool(re.search(rf"[a-z\d,:] [\"']?{_whole(label)}", text))

    found: list[str] = []
    for label in filter(None, map(str.strip, labels)):
        spellings = sorted(re.findall(_whole(label), text, re.I))
        found += spellings[:1] or filter(is_marked, label.split()[:1])
    # Where capitals mark the verdicts, a word that is otherwise in lower case is none.
    if any(map(is_marked, found)):
        found = [v for v in found if is_marked(v) or not re.search(_whole(v.lower()), text)]
    return list(dict.fromkeys(found))


def read_sentences(agenda: str, labels: Sequence[str] = ()) -> list[Sentence]:
    found: list[tuple[int, str, str]] = []
    heading, is_listing = "", False
    for line, lines in paragraphs(plain(agenda)):
        text = " ".join(" ".join(lines).replace("**", "").split())
        is_item, text = text.startswith(("- ", "|")), text.removeprefix("- ")
        if text.startswith("#"):
            heading, is_listing = text.strip("# "), False
        elif is_item and is_listing:
            first, lead, _ = found.pop()
            found.append((first, f"{lead}{';' * (lead[-1] not in ':.,;')} {text}", heading))
        else:
            found += [(line, each, heading) for each in sentences(text)]
            is_listing = text.endswith(":") or text.startswith("|")
    return [
        Sentence(number, line, text, heading, _named(labels, text) or _headed(labels, heading))
        for number, (line, text, heading) in enumerate(found, start=1)
    ]


def _named(labels: Sequence[str], text: str) -> tuple[str, ...]:
    """ "Not Recommended" does not also name "Recommended"."""
    named = []
    for label in sorted(labels, key=len, reverse=True):
        text, times = re.subn(_whole(label), "§", text)
        named += [label] * bool(times)
    return tuple(label for label in labels if label in named)


def _headed(labels: Sequence[str], heading: str) -> tuple[str, ...]:
    return tuple(label for label in labels if label == heading.rstrip(":"))
