"""The limits of seeds and agendas."""

import json
import re
from typing import Any

from benchmarks.harness.topic_seed import topic_seed
from benchmarks.limits.trial import Request, Trial, each, post

SEED = topic_seed("sleep")
[FIELD] = SEED["extract"]["fields"]
ROW = {"SLEEP": "Positive"}
POINTS = "## Scoring\n\nPoints by symptom:\n- Soreness: 1 point\n- Injury: 8 points\n"
_ABOVE = "  - The score is more than #\n"
VERDICTS = "\n## Verdicts\n\n**Stop** if the score is 12 or more\n\n**Carry on** otherwise\n"


def seed(**parts: Any) -> Request:
    return post("/api/seeds", seed=SEED | parts)


def fields(count: int = 1, labels: int = 2) -> Request:
    values = {f"v{n}": "a value" for n in range(labels)}
    more = [{"name": f"F{n}", "type": "enum", "values": values} for n in range(count)]
    return seed(extract={"fields": [FIELD, *more]})


def steps(expression: str, count: int = 1) -> Request:
    more = [{"name": f"S{n}", "op": "expr", "expr": expression} for n in range(count)]
    return seed(compute=[*SEED["compute"], *more])


def terms(count: int) -> str:
    """`max` takes 1,000 arguments at most."""
    return " + ".join([f"max({'1,' * 997}OPINIONS)"] * (count // 1_000))


def example(name: str = "Rested", rows: int = 1, of: str = "{seed}") -> Request:
    return post(f"/api/seeds/{of}/examples", name=name, rows=[ROW] * rows, verdict="Discussed")


def evaluated(stored: Request, count: int) -> Request:
    return post("/api/seeds/evaluate", **stored[2]["json"], cases=[{"rows": []}] * count)


def outline(text: str = POINTS + VERDICTS, size: int = 0) -> Request:
    return post("/api/seeds/compile", agenda=text.ljust(size), approach="outline")


def conditions(listed: str, how: str = "all") -> Request:
    stop = f"**Stop** if {how} of the following are true:\n{listed}"
    return outline(f"{POINTS}\n## Verdicts\n\n{stop}\n**Carry on** otherwise\n")


def nested(levels: int) -> Request:
    groups = "".join(f"{'  ' * n}- All of the following:\n" for n in range(levels - 1))
    return conditions(f"{groups}{'  ' * (levels - 1)}- The score is 12 or more\n")


def ways(count: int) -> Request:
    """Each of ten choices, with each of a tenth as many."""
    choices = [f"- Any of the following:\n{each(n, _ABOVE)}" for n in (10, count // 10)]
    return conditions("".join(choices))


def verdict_rules(count: int) -> Request:
    rules = "".join(f"**Level {n}** if the score is {n} or more\n\n" for n in range(count, 1, -1))
    return outline(f"{POINTS}\n## Verdicts\n\n{rules}**Carry on** otherwise\n")


def definitions(count: int) -> Request:
    signs = each(count - 1, "### Sign s#\n- **Mild m#**: a little\n- **Bad b#**: a lot\n\n")
    return outline(f"## Definitions\n\n{signs}{POINTS}{VERDICTS}")


TRIALS = [
    Trial("A seed", 1_000_000, lambda n: seed(_note="x" * n), under=999_000, over=5_000_000),
    Trial("Nesting of a seed", 40, lambda n: seed(_note=json.loads("[" * n + "]" * n)), over=60),
    Trial("Fields", 500, lambda n: fields(count=n - 1)),
    Trial("Labels in an enum", 1_000, lambda n: fields(labels=n)),
    Trial("Steps", 1_000, lambda n: steps("OPINIONS + 1", n - 2)),
    Trial("Keywords", 5_000, lambda n: seed(filter={"keywords": each(n, "k# ").split()})),
    Trial("An expression", 50_000, lambda n: steps("1 +".ljust(n - 1) + "1")),
    Trial("Nested brackets", 25, lambda n: steps("(" * n + "1" + ")" * n)),
    Trial("Levels of an expression", 100, lambda n: steps("- " * (n - 1) + "OPINIONS")),
    Trial("Terms in an expression", 20_000, lambda n: steps(terms(n)), over=24_000),
    Trial(
        "Arguments of `min`, `max` or `coalesce`",
        1_000,
        lambda n: steps(f"max({'1,' * (n - 1)}OPINIONS)"),
    ),
    Trial(
        "Terms in a seed",
        200_000,
        lambda n: steps(terms(1_000), n // 1_000),
        under=199_000,
        over=450_000,
    ),
    Trial("An exponent", 16, lambda n: steps(f"OPINIONS ** {n}")),
    Trial("A number", 100, lambda n: steps("9" * n)),
    Trial("Cases in one `evaluate`", 100_000, lambda n: evaluated(seed(), n), over=500_000),
    Trial(
        "Its cases times steps",
        4_000_000,
        lambda n: evaluated(steps("OPINIONS + 1", 998), n // 1_000),
        tried="`--all`",
    ),
    Trial(
        "Terms that it computes",
        500_000_000,
        lambda n: evaluated(steps(terms(20_000)), n // 20_020),
        over=2 * 10**9,
        tried="`--all`",
    ),
    Trial("Rows in an example", 1_000, lambda n: example(rows=n)),
    Trial(
        "A seed's examples",
        500,
        lambda n: example(f"No. {n}", of="{bare_seed}"),
        tried="`--all`",
        fills=True,
    ),
    Trial("An agenda", 200_000, lambda n: outline(size=n)),
    Trial(
        "A paragraph of an outline", 4_000, lambda n: outline(f"{'x' * n}\n\n{POINTS}{VERDICTS}")
    ),
    Trial("Nested lists", 8, nested),
    Trial(
        "Sentences and items of an outline",
        3_000,
        lambda n: outline(
            "Hello.\n" * (n - len(re.findall(r"(?m)^.", POINTS + VERDICTS))) + POINTS + VERDICTS
        ),
        over=20_000,
    ),
    Trial("Fields of an outline", 200, definitions, over=400),
    Trial(
        "Point values",
        400,
        lambda n: outline(POINTS + each(n - 2, "- Ache a#: 2 points\n") + VERDICTS),
        over=2_000,
    ),
    Trial("Conditions", 400, lambda n: conditions(each(n, _ABOVE), "any"), over=2_000),
    Trial("Conditions that must hold at once", 30, lambda n: conditions(each(n, _ABOVE))),
    Trial("Ways that conditions combine", 200, ways),
    Trial("Verdict rules", 50, verdict_rules),
]
