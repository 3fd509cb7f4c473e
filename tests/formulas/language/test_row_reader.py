"""Many rows are grouped before they are evaluated. That changes no value and no error."""

import math
import random
from datetime import date, timedelta
from fractions import Fraction

import pytest

from formulas.language import EvaluationError, InvalidRow, load
from formulas.language.values import plain
from tests.formulas.language.seeds import POINTS, count, expr, seed, total

TODAY = date(2028, 2, 29)
HOURS = [-7.25, -0.0, 0.1, 0.30000000000000004, 1 / 3, math.nextafter(1 / 3, 1), 2, 2.5, 1e-30]
NIGHTS = [-3, 0, 1, 2, 2.0, 5, 2**53 - 1]
DAYS = [-400, 0, 1, 364, 365, 366, 730, 731, 40_000]


def made_up_rows(*, nulls=False):
    rng = random.Random(4)

    def row():
        whole = {
            "STRAIN": rng.choice(["Tired", " worn out"]),
            "HOURS": rng.choice(HOURS),
            "NIGHTS": rng.choice(NIGHTS),
            "REVIEW_DATE": str(TODAY - timedelta(days=rng.choice(DAYS))),
        }
        return {key: value for key, value in whole.items() if not nulls or rng.random() < 0.8}

    return [row() for _ in range(120)]


def assert_same_as_row_by_row(text, rows):
    """A row that is evaluated alone is grouped with nothing. N is the number of rows."""
    found = load(seed(count(None, "N"), total(text))).evaluate(rows, as_of=TODAY, trace=True)
    alone = load(seed(expr(str(len(rows)), "N"), total(text)))
    terms = [alone.evaluate([row], as_of=TODAY).exact["X"] for row in rows]
    assert found.exact == {"N": len(rows), "X": sum(terms)}
    added = [(each.row, each.adds) for each in found.trace[1].rows]
    assert added == [(index, plain(term)) for index, term in enumerate(terms) if term]


@pytest.mark.parametrize(
    "text",
    [
        "HOURS",
        "NIGHTS * 1024",
        "NIGHTS * NIGHTS + NIGHTS * 1000 + NIGHTS * 1000",
        f"{POINTS} * HOURS - NIGHTS / 3",
        "7 - HOURS + -NIGHTS + abs(HOURS)",
        "min(NIGHTS, 2) + max(HOURS, NIGHTS, 0.1)",
        "NIGHTS // 2 + HOURS // -0.7 + NIGHTS % -4 + HOURS % 0.3",
        "round(HOURS) + round(HOURS, 1) + round(NIGHTS / 2) + round(NIGHTS, -1)",
        "HOURS ** 2 + NIGHTS ** 3 + HOURS ** 0",
        "100 * (HOURS < 1 / 3) + 10 * (HOURS == 0.1) + (0.3 < HOURS) + 5 * (HOURS != NIGHTS)",
        "1 if HOURS * 3 >= 1 else 2 if NIGHTS <= 0.5 else 3 if NIGHTS in (1, 2) else 4",
        "4 if AGE_YEARS < 1 else 3 if AGE_YEARS <= 1 else 2 if AGE_YEARS == 2 else 1",
        "max(0, 1 - AGE_YEARS / 3) * HOURS + (AGE_YEARS > NIGHTS)",
        "(REVIEW_DATE >= '2027-02-28') + 2 * ('2028-02-29' == REVIEW_DATE)",
        "100 * (HOURS < 1 / 3) + 10 * (HOURS == 0.1) + (0.3 < HOURS) + 5 * (NIGHTS >= 2)",
        "(AGE_YEARS <= 1) * AGE_YEARS + (REVIEW_DATE < '2027-02-28') * (REVIEW_DATE is not None)",
        "NIGHTS / N",
    ],
)
def test_grouping_keeps_the_values_and_the_trace(text):
    assert_same_as_row_by_row(text, made_up_rows())


@pytest.mark.parametrize("more", ["0", "(REVIEW_DATE is None)"])
def test_grouping_keeps_nulls_apart(more):
    text = f"coalesce(HOURS, NIGHTS, 9) + (HOURS < 1) + (AGE_YEARS != 0) + {more}"
    assert_same_as_row_by_row(text, made_up_rows(nulls=True))


def test_true_is_not_grouped_with_one():
    rows = [{"REMARK": 1}, {"REMARK": True}, {"REMARK": 1.0}]
    assert load(seed(count("REMARK = 'true'"))).evaluate(rows).verdict == 1


def test_rows_of_one_length_may_have_other_keys():
    policy = load(seed(total("coalesce(NIGHTS, 0) + coalesce(RESTED, false)")))
    rows = [{"NIGHTS": 2, "_id": 1}, {"NIGHTS": 2, "RESTED": True}]
    assert policy.evaluate(rows).verdict == 5
    assert policy.evaluate(rows * 500).verdict == 2500


def test_numbers_in_text_and_division_by_a_field_stay_exact():
    rows = [{"NIGHTS": 1 + n % 2, "HOURS": "0.5"} for n in range(1000)]
    assert load(seed(total("HOURS"))).evaluate(rows).verdict == 500
    rows = [{"NIGHTS": 1 + n % 3} for n in range(1002)]
    assert load(seed(total("1 / NIGHTS"))).evaluate(rows).exact == {"X": Fraction(11, 6) * 334}


@pytest.mark.parametrize(
    ("key", "bad"),
    [
        *(("HOURS", bad) for bad in (math.nan, math.inf, 10**400, 1e-200, True, "soon")),
        ("NIGHTS", 1.5),
        ("STRAIN", "Sleepy"),
        ("REMARK", []),
        ("REVIEW_DATE", "2026-02-30"),
        ("REVIEW_DATE", "9999-01-01"),
        ("REVIEW_DATE", 20260101),
        ("HUORS", 1),
    ],
    ids=lambda each: str(each)[:12],
)
def test_a_faulty_row_among_many_is_named(key, bad):
    rows = [{"HOURS": n / 8, "REVIEW_DATE": "2026-01-01"} for n in range(1000)]
    rows[777] |= {key: bad}
    with pytest.raises(InvalidRow) as caught:
        load(seed(count("HOURS > 2"))).evaluate(rows)
    assert list(caught.value.errors) == [f"rows[777].{key}"]


def test_a_row_among_many_that_cannot_be_computed_is_named():
    rows = [{"NIGHTS": n} for n in range(1000)]
    with pytest.raises(EvaluationError) as caught:
        load(seed(total("NIGHTS / (NIGHTS != 777)"))).evaluate(rows)
    assert caught.value.errors == {
        "compute[0]": ["X can't be computed for rows[777]. Division by zero."]
    }
