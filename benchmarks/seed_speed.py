"""Times the evaluator against a plain Python loop for the same policy, and the bounds at scale.

python -m benchmarks.seed_speed
"""

import json
import random
import time
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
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


def one_sum(term: str) -> Formula:
    compute = [{"name": "SCORE", "op": "sum", "expr": term}]
    fields = [
        {"name": "VOICE", "type": "enum", "values": {"Own": "", "Hearsay": ""}},
        {"name": "HOURS", "type": "float"},
        {"name": "STEPS", "type": "int"},
    ]
    return load(
        {"filter": {}, "extract": {"fields": fields}, "compute": compute, "output": ["SCORE"]}
    )


def short_nights(rows: Rows) -> dict[str, Any]:
    score = 0
    for row in rows:
        hours = row.get("HOURS")
        if hours is not None:
            score += 3 if hours < 5 else 1 if hours < 6.5 else 0
    return {"SCORE": score}


def all_hours(rows: Rows) -> dict[str, Any]:
    """Exact, as the evaluator is: a sum of floats would give another answer."""
    return {"SCORE": float(sum(Decimal(str(row["HOURS"])) for row in rows))}


def idle_days(rows: Rows) -> dict[str, Any]:
    score = 0
    for row in rows:
        steps = row["STEPS"]
        score += 3 if steps < 200_000 else 1 if steps < 600_000 else 0
    return {"SCORE": score}


def all_steps(rows: Rows) -> dict[str, Any]:
    score = 0
    for row in rows:
        score += row["STEPS"]
    return {"SCORE": score}


def own_capped_steps(rows: Rows) -> dict[str, Any]:
    score = 0
    for row in rows:
        if row["VOICE"] == "Own":
            steps = row["STEPS"]
            score += 2 * (steps if steps < 600_000 else 600_000)
    return {"SCORE": score}


def recent_notes(rows: Rows) -> dict[str, Any]:
    score = 0
    for row in rows:
        day = date.fromisoformat(row["REVIEW_DATE"])
        score += 4 if day > TWO_YEARS_AGO else 2 if day > THREE_YEARS_AGO else 1
    return {"SCORE": score}


def all_ages(rows: Rows) -> dict[str, Any]:
    """In calendar years, and exact."""
    score = Fraction()
    for row in rows:
        day = date.fromisoformat(row["REVIEW_DATE"])
        end = TODAY.replace(year=day.year + (day > TODAY.replace(year=day.year)))
        year = end - end.replace(year=end.year - 1)
        score += TODAY.year - end.year + Fraction((end - day).days, year.days)
    return {"SCORE": float(score)}


def race_rows_that_all_differ() -> None:
    dice = random.Random(2)
    nights = [{"HOURS": dice.uniform(3, 10)} for _ in range(ROWS)]
    walks = [{"STEPS": dice.randrange(10 * ROWS)} for _ in range(ROWS)]
    told = [walk | {"VOICE": dice.choice(["Own"] * 4 + ["Hearsay"])} for walk in walks]
    ages = dice.sample(range(ROWS), ROWS)
    notes = [{"REVIEW_DATE": (TODAY - timedelta(days=age)).isoformat()} for age in ages]
    capped = "2 * min(STEPS, 600000) if VOICE == 'Own' else 0"
    races: list[tuple[str, str, Rows, Callable[[Rows], object]]] = [
        ("A float, compared", "3 if HOURS < 5 else 1 if HOURS < 6.5 else 0", nights, short_nights),
        ("A float, added up", "HOURS", nights, all_hours),
        (
            "An int, compared",
            "3 if STEPS < 200000 else 1 if STEPS < 600000 else 0",
            walks,
            idle_days,
        ),
        ("An int, added up", "STEPS", walks, all_steps),
        ("An int, filtered, capped and doubled", capped, told, own_capped_steps),
        (
            "An age, compared",
            "4 if AGE_YEARS < 2 else 2 if AGE_YEARS < 3 else 1",
            notes,
            recent_notes,
        ),
        ("An age, added up", "AGE_YEARS", notes, all_ages),
    ]
    for title, term, rows, by_hand in races:
        race(title, one_sum(term), json.loads(json.dumps(rows)), by_hand)


def race(title: str, formula: Formula, rows: Rows, by_hand: Callable[[Rows], object]) -> None:
    ours, loop = partial(formula.evaluate, rows, as_of=TODAY), partial(by_hand, rows)
    if ours().output != loop():
        raise SystemExit(f"{title}: {ours().output} differs from the loop's {loop()}")
    times = [(seconds(ours), seconds(loop)) for _ in range(7)]
    evaluator, plain = map(min, zip(*times, strict=True))
    print(f"{title}: {evaluator * 1000:.0f} ms, {evaluator / plain:.1f} times the loop")


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def read_one_by_one(formula: Formula, rows: Rows) -> None:
    days = [date.fromisoformat(row["REVIEW_DATE"]) for row in rows]
    tally = formula.running_totals(days, as_of=TODAY)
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
    race_rows_that_all_differ()
    few, many = (seconds(partial(read_one_by_one, formula, rows[:n])) for n in (ROWS // 10, ROWS))
    print(f"Bounds after each of {ROWS:,} documents: {many:.1f} s, {many / few:.1f} times a tenth")


if __name__ == "__main__":
    main()
