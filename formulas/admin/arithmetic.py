"""A trace as people read it: from the verdict down to what each document added."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.text import capfirst

from formulas.admin.seed_display import title_of
from formulas.language import Formula, fold
from formulas.language.values import CONTEXT
from formulas.seeds.plain_english import describe_steps, value_in_words

MOST_PARTS = 20


@dataclass(frozen=True)
class Working:
    name: str
    title: str
    value: str
    lead: str
    branches: list[tuple[str, bool]]
    """Each branch is paired with whether it was taken."""
    uses: list[tuple[str, str]]
    parts: list[dict[str, Any]]
    """The rows that added most, each with `adds` in words."""
    more: int


def workings(
    formula: Formula, trace: Sequence[Mapping[str, Any]], context: Mapping[str, Any], verdict: str
) -> list[Working]:
    """List the steps, starting with the verdict. `verdict` is empty while it is undecided."""
    computed = {step["name"]: step["value"] for step in trace}
    values = computed | {CONTEXT + fold(name): value for name, value in context.items()}
    wordings = describe_steps(formula, values)
    found = []
    for step in _from_the_top(trace, formula.verdict_name):
        name, value, taken = step["name"], value_in_words(step["value"]), step["rule"]
        if name == formula.verdict_name and verdict != str(step["value"]):
            value, taken = verdict or "not known yet", None
        words = wordings[name]
        largest = sorted(step["rows"], key=lambda part: -abs(part["adds"]))[:MOST_PARTS]
        working = Working(
            name=name,
            title=title_of(name),
            value=value,
            lead=str(capfirst(words.lead)),
            branches=[(branch, at == taken) for at, branch in enumerate(words.branches)],
            uses=[(used, title_of(used)) for used in step["uses"] if used in computed],
            parts=[part | {"adds": signed(part["adds"])} for part in largest],
            more=len(step["rows"]) - len(largest),
        )
        found.append(working)
    return found


def _from_the_top(trace: Sequence[Mapping[str, Any]], verdict: str) -> Iterator[Mapping[str, Any]]:
    """The verdict, each value that it uses before the next, and then those that it doesn't use."""
    left = {step["name"]: step for step in trace}
    pending = [*left, verdict]
    while pending:
        if step := left.pop(pending.pop(), None):
            yield step
            pending += reversed(step["uses"])


def signed(number: float) -> str:
    written = f"{number:+g}" if abs(number) < 100_000 else f"{number:+.15g}"
    return written.replace("-", "\N{MINUS SIGN}", number < 0)


def figures(formula: Formula, output: Mapping[str, Any]) -> list[tuple[str, str]]:
    """What the seed reports beside its verdict, in the seed's order."""
    order = [fold(name) for name in formula.seed.output]
    names = sorted(output, key=lambda name: order.index(fold(name)))
    return [
        (title_of(name), value_in_words(output[name]))
        for name in names
        if fold(name) != fold(formula.verdict_name)
    ]
