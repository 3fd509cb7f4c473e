"""Random SQL expressions, answered by the language and by SQLite.

The two differ by design on division of integers and on NOT over null, so divisors are written
as decimals and NOT is tried only on rows without nulls.
"""

import random
import sqlite3
from contextlib import closing

import pytest

from formulas.language import load
from tests.formulas.language.seeds import seed, total

STRAINS = ["None", "Tired", "Worn out"]


class Writer:
    def __init__(self, rng, *, nulls):
        self.rng = rng
        self.nulls = nulls

    def number(self, depth):
        rng = self.rng
        if depth <= 0:
            fields = ["COALESCE(NIGHTS, 1)"] if self.nulls else ["NIGHTS", "HOURS", "RESTED"]
            return rng.choice([*fields, str(rng.randint(0, 6)), "0.5", "2.25"])
        a, b, c = (lambda: self.number(depth - rng.randint(1, 2)),) * 3
        return rng.choice(
            [
                lambda: f"{a()} {rng.choice('+-*')} {b()}",
                lambda: f"({a()} {rng.choice('+-')} {b()}) / {rng.choice(['2.0', '4.0'])}",
                lambda: f"-({a()})",
                lambda: f"{rng.choice(['MIN', 'MAX'])}({a()}, {b()})",
                lambda: f"{rng.choice(['ABS', 'ROUND'])}({a()})",
                lambda: f"CASE WHEN {self.test(depth - 1)} THEN {a()} ELSE {b()} END",
                lambda: (
                    f"CASE STRAIN WHEN 'Tired' THEN {a()} WHEN 'None' THEN {b()} ELSE {c()} END"
                ),
            ]
        )()

    def test(self, depth):
        rng = self.rng
        sign, no = rng.choice(["=", "<>", "!=", "<", "<=", ">", ">="]), rng.choice(["", "NOT "])
        forms = [
            lambda: f"{self.number(depth)} {sign} {self.number(0)}",
            lambda: f"NIGHTS {sign} {rng.randint(-1, 3)}",
            lambda: f"STRAIN {rng.choice(['=', '<>'])} '{rng.choice(STRAINS)}'",
            lambda: f"STRAIN {no}IN {tuple(rng.sample(STRAINS, 2))}",
            lambda: f"HOURS {no}BETWEEN -1 AND {self.number(0)}",
            lambda: f"NIGHTS IS {no}NULL",
            lambda: rng.choice(["RESTED", "RESTED = TRUE", "RESTED = FALSE"]),
        ]
        if depth > 0:
            negate = "" if self.nulls else no
            joined = lambda: f"{self.test(depth - 1)} {rng.choice(['AND', 'OR'])} {self.test(0)}"  # noqa: E731
            forms += [lambda: f"{negate}({joined()})", lambda: f"{negate}{joined()}"] * 2
        return rng.choice(forms)()

    def row(self):
        rng = self.rng
        row = {
            "STRAIN": rng.choice(STRAINS),
            "RESTED": rng.random() < 0.5,
            "NIGHTS": rng.randint(-2, 4),
            "HOURS": rng.randint(-8, 12) / 4,
        }
        return {k: None if self.nulls and rng.random() < 0.3 else v for k, v in row.items()}


@pytest.mark.parametrize("nulls", [False, True])
def test_sql_agrees_with_sqlite(nulls):
    writer = Writer(random.Random(20), nulls=nulls)
    table = "SELECT :STRAIN AS STRAIN, :RESTED AS RESTED, :NIGHTS AS NIGHTS, :HOURS AS HOURS"
    with closing(sqlite3.connect(":memory:")) as database:
        for _ in range(250):
            text = f"CASE WHEN {writer.test(2)} THEN {writer.number(3)} ELSE {writer.number(1)} END"
            formula = load(seed(total(text)))
            for row in (writer.row() for _ in range(6)):
                (expected,) = database.execute(f"SELECT {text} FROM ({table})", row).fetchone()
                assert formula.evaluate([row]).verdict == expected, (text, row)
