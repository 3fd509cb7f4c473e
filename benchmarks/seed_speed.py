"""Times the evaluator against a plain Python loop for the same policy, and the bounds at scale.

python -m benchmarks.seed_speed
"""

import json
import random
import time
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from formulas.language import Formula, load

ROWS = 100_000
TODAY = date(2027, 3, 1)
TWO_YEARS_AGO, THREE_YEARS_AGO = date(2025, 3, 1), date(2024, 3, 1)
POINTS = {"Tired": 2, "Drained": 5, "Exhausted": 15}
WEIGHT = " * CASE WHEN AGE_YEARS < 2 THEN 1 WHEN AGE_YEARS < 3 THEN 0.5 ELSE 0.25 END"

Rows = list[dict[str, Any]]


def policy(weight: str) -> Formula:
    base = " ".join(f"WHEN STRAIN = '{label}' THEN {points}" for label, points in POINTS.items())
    extra = "(CASE WHEN NO_SLEEP THEN 5 ELSE 0 END + CASE WHEN RESTED THEN -3 ELSE 0 END)"
    own = {"where": {"VOICE": "Own"}}
    rules = [{"when": ">= 8", "then": "High"}, {"else": "Low"}]
    fields = [
        {"name": "VOICE", "type": "enum", "values": {"Own": "", "Hearsay": ""}},
        {"name": "STRAIN", "type": "enum", "values": dict.fromkeys(POINTS, "")},
        {"name": "NO_SLEEP", "type": "bool"},
        {"name": "RESTED", "type": "bool"},
    ]
    compute = [
        {"name": "NOTES", "op": "count", **own},
        {"name": "BASE", "op": "sum", "expr": f"CASE {base} ELSE 0 END{weight}", **own},
        {"name": "EXTRA", "op": "sum", "expr": extra + weight, **own},
        {"name": "SCORE", "op": "expr", "expr": "BASE + EXTRA"},
        {"name": "VERDICT", "op": "case", "source": "SCORE", "rules": rules},
    ]
    output = ["VERDICT", "SCORE", "NOTES"]
    return load({"filter": {}, "extract": {"fields": fields}, "compute": compute, "output": output})


def made_up_rows(*, dated: bool, sparse: bool) -> Rows:
    rng = random.Random(1)
    rows = []
    for _ in range(ROWS):
        row = {
            "VOICE": "Own" if rng.random() < 0.8 else "Hearsay",
            "STRAIN": rng.choice(list(POINTS)),
            "NO_SLEEP": rng.random() < 0.3,
            "RESTED": rng.random() < 0.3,
        }
        if dated:
            row["REVIEW_DATE"] = (TODAY - timedelta(days=rng.randrange(3650))).isoformat()
        rows.append({key: value for key, value in row.items() if value or not sparse})
    return list(json.loads(json.dumps(rows)))


def plain_loop(rows: Rows, *, dated: bool) -> dict[str, Any]:
    notes, score = 0, 0.0
    for row in rows:
        if row.get("VOICE") == "Own":
            notes += 1
            points: float = POINTS.get(row["STRAIN"], 0)
            if row.get("NO_SLEEP"):
                points += 5
            if row.get("RESTED"):
                points -= 3
            if dated:
                day = date.fromisoformat(row["REVIEW_DATE"])
                points *= 1 if day > TWO_YEARS_AGO else 0.5 if day > THREE_YEARS_AGO else 0.25
            score += points
    return {"VERDICT": "High" if score >= 8 else "Low", "SCORE": score, "NOTES": notes}


def sum_of_hours() -> Formula:
    compute = [{"name": "SCORE", "op": "sum", "expr": "HOURS"}]
    fields = [{"name": "HOURS", "type": "float"}]
    return load(
        {"filter": {}, "extract": {"fields": fields}, "compute": compute, "output": ["SCORE"]}
    )


def all_hours(rows: Rows) -> dict[str, Any]:
    """Exact, as the evaluator is: a sum of floats would give another answer."""
    return {"SCORE": float(sum(Decimal(str(row["HOURS"])) for row in rows))}


def race(title: str, formula: Formula, rows: Rows, by_hand: Callable[[Rows], object]) -> None:
    ours, loop = partial(formula.evaluate, rows, as_of=TODAY), partial(by_hand, rows)
    if ours().output != loop():
        raise SystemExit(f"{title}: {ours().output} differs from the loop's {loop()}")
    times = [(seconds(ours), seconds(loop)) for _ in range(3)]
    evaluator, plain = map(min, zip(*times, strict=True))
    print(f"{title}: {evaluator * 1000:.0f} ms, {evaluator / plain:.1f} times the loop")


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def read_one_by_one(formula: Formula, rows: Rows) -> None:
    days = [date.fromisoformat(row["REVIEW_DATE"]) for row in rows]
    tally = formula.tally(days, as_of=TODAY)
    for row, day in zip(rows, days, strict=True):
        tally.add(row, day)
        tally.outlook()


def main() -> None:
    for title, dated, sparse in (
        ("Points", False, False),
        ("Points, false flags left out", False, True),
        ("Points with recency weights", True, False),
    ):
        formula, rows = policy(WEIGHT if dated else ""), made_up_rows(dated=dated, sparse=sparse)
        race(title, formula, rows, partial(plain_loop, dated=dated))
    dice = random.Random(2)
    nights = [{"HOURS": dice.uniform(3, 10)} for _ in range(ROWS)]
    race("A number that differs in every row, added up", sum_of_hours(), nights, all_hours)
    few, many = (seconds(partial(read_one_by_one, formula, rows[:n])) for n in (ROWS // 10, ROWS))
    print(f"Bounds after each of {ROWS:,} documents: {many:.1f} s, {many / few:.1f} times a tenth")


if __name__ == "__main__":
    main()
