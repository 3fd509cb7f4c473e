"""Breaks correct seeds in small ways, and counts how many the check against the agenda refuses.

    python -m benchmarks.mutants DATA_FOLDER

A mutant counts if it loads and, on some random set of rows, gives another score or verdict than
its original. That judgement uses nothing of the check.
"""

import copy
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

from formulas.compiling.agenda_check import check_against_agenda
from formulas.compiling.outline import compile_outline
from formulas.language import Formula, InvalidSeed, load
from holistic.errors import Invalid

TARGET = 0.95
CASES = 250
# A compiled seed has a step for each modifier, and hundreds of mutants that are much alike.
MOST_OF_A_COMPILED_SEED = 40

Seed = dict[str, Any]
Rows = list[dict[str, Any]]

_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?![\w.])(?=(?:[^']*'[^']*')*[^']*$)")
_SIGN = re.compile(r"(?:[<>]=?)(?= )")
_FLIPS = {">=": ("<=", ">"), "<=": (">=", "<"), ">": ("<", ">="), "<": (">", "<=")}


def _edits(text: str, in_rule: bool) -> Iterator[tuple[str, str]]:
    def put(found: re.Match[str], new: object) -> str:
        return f"{text[: found.start()]}{new}{text[found.end() :]}"

    for found in _NUMBER.finditer(text):
        value = float(found[0])
        kind = "threshold off by one" if in_rule else "changed points or weight"
        yield from ((kind, put(found, f"{value + step:g}")) for step in (1, -1))
        if value:
            yield "flipped sign", put(found, f"{-value:g}")
    for found in _SIGN.finditer(text):
        yield from (("flipped comparison", put(found, sign)) for sign in _FLIPS[found[0]])
    terms = text.split(" + ")
    for place in range(len(terms) if len(terms) > 1 else 0):
        yield "dropped modifier", " + ".join(terms[:place] + terms[place + 1 :])
        if place:
            yield "flipped sign", f"{' + '.join(terms[:place])} - {' + '.join(terms[place:])}"


def _step_mutants(step: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for kind, expr in _edits(step.get("expr", ""), in_rule=False):
        yield kind, step | {"expr": expr}
    where = step.get("where")
    for name in where if isinstance(where, dict) else ():
        yield (
            "dropped filter",
            step | {"where": {k: v for k, v in step["where"].items() if k != name}},
        )
    if isinstance(where, str):
        yield "dropped filter", step | {"where": None}
    rules = step.get("rules", [])
    for place, rule in enumerate(rules):
        for kind, when in _edits(rule.get("when", ""), in_rule=True):
            yield (
                kind,
                step | {"rules": [*rules[:place], rule | {"when": when}, *rules[place + 1 :]]},
            )
    for first, second in combinations(range(len(rules)), 2):
        swapped = copy.deepcopy(rules)
        one, other = swapped[first], swapped[second]
        key = "else" if "else" in other else "then"
        one["then"], other[key] = other[key], one["then"]
        yield "swapped verdicts", step | {"rules": swapped}


def mutants(seed: Seed, most: int | None) -> Iterator[tuple[str, Formula]]:
    steps = seed["compute"]
    changes = [
        (place, *change) for place, step in enumerate(steps) for change in _step_mutants(step)
    ]
    random.Random(4).shuffle(changes)
    for place, kind, changed in changes[:most]:
        try:
            yield kind, load(seed | {"compute": [*steps[:place], changed, *steps[place + 1 :]]})
        except InvalidSeed:
            continue


def random_cases(formula: Formula) -> list[Rows]:
    """Sets of rows of every size, drawn from a few kinds each so that thresholds get hit."""
    dice = random.Random(4)
    fields = [field for field in formula.fields if field.name in formula.used_fields]

    def row() -> dict[str, Any]:
        drawn: dict[str, Any] = {"AGE_YEARS": round(dice.expovariate(0.6), 3)}
        for field in fields:
            values = list(field.values)
            if field.type == "bool":
                drawn[field.name] = dice.random() < 0.2
            else:
                drawn[field.name] = dice.choice(values + values[:1])
        return drawn

    sizes = [dice.choice([1, 2, 3, 4, 6, dice.randint(1, 90)]) for _ in range(CASES)]
    return [dice.choices([row() for _ in range(dice.randint(1, 4))], k=size) for size in sizes]


def _result(formula: Formula, rows: Rows) -> object:
    try:
        result = formula.evaluate(rows)
    except Invalid:
        return None
    return result.verdict, result.exact.get("SCORE")


def trial(seed: Seed, agenda: str, most: int | None = None) -> Iterator[tuple[str, str]]:
    """Each mutant that changes behaviour, with the worst that the check says of it."""
    original = load(seed)
    known = set(check_against_agenda(original, agenda))
    if any(finding.severity == "error" for finding in known):
        yield "correct seed", "error"
    cases = [(rows, _result(original, rows)) for rows in random_cases(original)]
    for kind, mutant in mutants(seed, most):
        if any(_result(mutant, rows) != result for rows, result in cases):
            findings = set(check_against_agenda(mutant, agenda)) - known
            yield kind, min((finding.severity for finding in findings), default="missed")


def _groups(data: Path) -> dict[str, list[tuple[Seed, str]]]:
    given = [json.loads(path.read_text()) for path in sorted(data.glob("verdicts/*.json"))]
    repaired = json.loads((data / "seeds/repaired-b.json").read_text())
    agendas = {path.stem: path.read_text() for path in sorted(data.glob("agendas/*.txt"))}
    # One agenda of each topic, taking the four kinds of policy in turn.
    names = [sorted(agendas)[start + start // 4 % 4] for start in range(0, len(agendas), 4)]
    return {
        "Given seeds": [(k["seed"], k["agenda"]) for k in given]
        + [(repaired, agendas["G1_allergy_V2"])],
        "Compiled seeds": [(compile_outline(agendas[name]).seed, agendas[name]) for name in names],
    }


def _report(title: str, counts: Counter[tuple[str, str]]) -> float:
    refused = sum(n for (_, outcome), n in counts.items() if outcome == "error")
    share = refused / counts.total()
    print(f"{title}: {refused} of {counts.total()} mutants refused ({share:.1%})")
    for kind in sorted({kind for kind, _ in counts}):
        row = (counts[kind, outcome] for outcome in ("error", "warning", "missed"))
        print("  {:<26}{:>5} refused{:>4} warned of{:>4} missed".format(kind, *row))
    return share


def main(data: Path) -> int:
    total: Counter[tuple[str, str]] = Counter()
    seeds = wrongly = 0
    for title, pairs in _groups(data).items():
        most = MOST_OF_A_COMPILED_SEED if title == "Compiled seeds" else None
        counts = Counter(outcome for seed, agenda in pairs for outcome in trial(seed, agenda, most))
        seeds, wrongly = seeds + len(pairs), wrongly + counts.pop(("correct seed", "error"), 0)
        _report(title, counts)
        total += counts
    share = _report("All", total)
    print(f"Correct seeds refused: {wrongly} of {seeds}")
    return int(share < TARGET or wrongly > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
