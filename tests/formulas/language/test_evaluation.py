import math
import subprocess
import sys
from datetime import date
from fractions import Fraction

import pytest

from formulas.language import EvaluationError, InvalidRow, load
from tests.formulas.language.seeds import POINTS, case, count, expr, scored, seed, total

ROWS = [
    {"STRAIN": "Tired", "VOICE": "Own", "RESTED": True, "NIGHTS": 1, "HOURS": 0.1},
    {"STRAIN": "Worn out", "VOICE": "It's unclear", "RESTED": False, "NIGHTS": 4, "HOURS": 0.2},
    {"NIGHTS": 2, "HOURS": 0},
]
TODAY = date(2027, 3, 1)


def value(*compute, rows=ROWS, **options):
    return load(seed(*compute)).evaluate(rows, **options).verdict


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (None, 3),
        ({"strain": " TIRED "}, 1),
        ({"STRAIN": ["Tired", "Worn out"], "RESTED": True, "_note": "x"}, 1),
        ({"NIGHTS": {">=": 2, "<": 4}}, 1),
        ({"NIGHTS": ">= 2"}, 2),
        ({"NIGHTS": "> 1 and <= 4"}, 2),
        ({"NIGHTS": "4"}, 1),
        ({"RESTED": "yes"}, 1),
        ({"RESTED": False}, 1),
        ({"STRAIN": None}, 1),
        ({"field": "STRAIN", "equals": "Tired"}, 1),
        ({"field": "RESTED", "value": True}, 1),
        ({"field": "STRAIN", "not_equals": ["Tired", "None"]}, 1),
        ({"or": [{"NIGHTS": 2}, {"and": [{"RESTED": True}, "NIGHTS < 2"]}]}, 2),
        ({"not": {"STRAIN": "Tired"}}, 2),
        ("STRAIN <> 'Tired'", 1),
        ("STRAIN NOT IN ('Tired')", 1),
        ("STRAIN not in ['Tired']", 1),
        ("STRAIN in ('Tired')", 1),
        ("VOICE = 'It''s unclear'", 1),
        ("VOICE in ('It''s unclear', 'Own')", 2),
        ('STRAIN = "Worn out"', 1),
        ("NOT RESTED", 2),
        ("RESTED = 1", 1),
        ("STRAIN IS NOT NULL", 2),
        ("STRAIN is None", 1),
        ("1 < NIGHTS < 4", 1),
        ("NIGHTS NOT BETWEEN 2 AND 3", 2),
    ],
)
def test_where(where, expected):
    assert value(count(where)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (2, 6),
        ("HOURS", 0.3),
        (POINTS, 7),
        (f"{POINTS} * 0.5 + CASE WHEN RESTED THEN -1 ELSE 0 END", 2.5),
        ("5 if NIGHTS < 2 else 2.5", 10),
        ("min(NIGHTS, 2) + max(0, 1) + abs(-1)", 11),
        ("round(NIGHTS / 2)", 4),
        ("NIGHTS ** 2 // 2 % 5", 5),
        ("coalesce(RESTED, false) * 3", 3),
        ("len(coalesce(STRAIN, ''))", 13),
        (" + ".join(["NIGHTS"] * 300), 2100),
    ],
    ids=lambda each: str(each)[:30],
)
def test_sum(text, expected):
    assert value(total(text)) == expected


def test_arithmetic_is_exact():
    formula = load(seed(total("1 / 3", "THIRDS"), expr("THIRDS == 1 and 0.1 + 0.2 == 0.3")))
    assert formula.evaluate(ROWS).values == {"THIRDS": 1, "X": True}
    assert formula.evaluate(ROWS[:1]).exact["THIRDS"] == Fraction(1, 3)


@pytest.mark.parametrize(
    ("source", "when", "then", "expected"),
    [
        ("S", "<= -13", "'Poor'", "Poor"),
        ("s", ">= -20 and < -8", "Poor value", "Poor value"),
        ("S", "< -30 OR > 0", "Poor", "Other"),
        ("S", "S < 0 and > -30", "Poor", "Poor"),
        ("S", -20, "s", "s"),
        ("S", "between -30 and 0", "Can't say", "Can't say"),
        (None, "S < 0 AND S > -30", '"Poor"', "Poor"),
        (None, {"S": "< 0"}, "1-2", "1-2"),
    ],
)
def test_case_on_a_computed_value(source, when, then, expected):
    assert value(expr("-20", "S"), case(source, (when, then), "Other")) == expected


def test_a_rule_may_give_arithmetic():
    assert value(expr("4", "S"), case("S", ("> 3", "S * 2"), "0")) == 8


def test_case_on_a_field_is_summed_and_unmatched_rows_add_nothing():
    assert value(case("STRAIN", ("tired", 2), ("'Worn out'", "5"))) == 7


def test_a_label_that_looks_like_a_test_is_a_label():
    fields = [{"name": "SLEEP", "type": "enum", "values": {"< 5 hours": "", "more": ""}}]
    steps = count({"SLEEP": "< 5 hours"}, "N"), case("SLEEP", ("< 5 hours", 3))
    formula = load(seed(*steps, extract={"fields": fields}))
    assert formula.evaluate([{"SLEEP": "< 5 hours"}]).values == {"N": 1, "VERDICT": 3}


@pytest.mark.parametrize(
    ("job", "expected"), [("Night NURSE", 3), (["nurse", "parent"], 2), ("Baker", 1), (None, 1)]
)
def test_lookup_takes_the_largest_match_once(job, expected):
    table = {"nurse": 2, "night": 3}
    step = {"name": "X", "op": "lookup", "source": "context.job", "table": table, "default": 1}
    assert value(step, context={"Job": job}) == expected


def test_attributes_are_read_as_the_type_that_is_needed():
    step = expr("context.shifts * 2 if context.team == 'ICU' and context.shifts > 1 else 0")
    assert value(step, context={"shifts": "2.5", "team": " icu"}) == 5
    with pytest.raises(EvaluationError, match="'many' is not a number"):
        value(step, context={"shifts": "many", "team": "icu"})


def test_a_sum_may_read_an_earlier_total():
    assert value(count(None, "N"), total("NIGHTS / N")) == 7 / 3


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"REVIEW_DATE": "2025-03-02"}, 4),
        ({"review_date": date(2025, 3, 1)}, 2),
        ({"REVIEW_DATE": "2025-02-28T10:00:00Z"}, 1),
        ({"AGE_YEARS": 2}, 2),
        ({}, 1),
    ],
)
def test_age_is_in_calendar_years(row, expected):
    step = total("4 if AGE_YEARS < 2 else 2 if AGE_YEARS <= 2 else 1")
    others = [{"REVIEW_DATE": "2027-01-01"}, {"REVIEW_DATE": "2001-01-01"}]
    assert value(step, rows=[row, *others], as_of=TODAY) == expected + 5


def test_dates_compare_as_dates():
    rows = [{"REVIEW_DATE": "2026-01-01"}, {"REVIEW_DATE": "2025-12-31"}, {}]
    assert value(count("REVIEW_DATE >= '2026-01-01'"), rows=rows) == 1


def test_trace_leads_from_the_verdict_to_the_rows():
    rows = [ROWS[0], ROWS[1], {"strain": "worn out", "voice": "own"}, ROWS[0]]
    trace = load(scored()).evaluate(rows, trace=True).trace
    assert [step.as_dict() for step in trace] == [
        {
            "name": "SCORE",
            "op": "sum",
            "value": 9,
            "uses": ["VOICE", "STRAIN"],
            "rule": None,
            "rows": [{"row": 0, "adds": 2}, {"row": 2, "adds": 5}, {"row": 3, "adds": 2}],
        },
        {
            "name": "VERDICT",
            "op": "case",
            "value": "Raised",
            "uses": ["SCORE"],
            "rule": 1,
            "rows": [],
        },
    ]


@pytest.mark.parametrize(
    ("steps", "path", "cause"),
    [
        ([total("1 / HOURS")], "compute[0]", "for rows[2]. Division by zero."),
        ([total("RESTED * 2")], "compute[0]", "Null here: RESTED."),
        ([total("CASE WHEN RESTED THEN 1 END")], "compute[0]", "for rows[1]. There is no number"),
        ([count(None, "N"), case("N", ("< 2", "Few"))], "compute[1]", "No rule matches 3"),
        ([expr("CASE WHEN 1 > 2 THEN 'High' END")], "compute[0]", "is no verdict"),
        ([total("1e60 * NIGHTS", "N"), expr("N * N")], "compute[1]", "above 10^100"),
    ],
)
def test_trouble_is_an_error_and_never_zero(steps, path, cause):
    with pytest.raises(EvaluationError) as caught:
        value(*steps)
    assert cause in caught.value.errors[path][0]


def test_a_row_is_read_into_the_seeds_own_spelling():
    raw = {" strain": " worn OUT ", "Rested": "no", "NIGHTS": "3", "HOURS": "", "_id": 7}
    assert load(scored()).read_row(raw) == {"STRAIN": "Worn out", "RESTED": False, "NIGHTS": 3}


@pytest.mark.parametrize(
    ("row", "path"),
    [
        ({"STRAIN": "Sleepy"}, "rows[1].STRAIN"),
        ({"STRAIN": ["Tired"]}, "rows[1].STRAIN"),
        ({"STRIAN": "Tired"}, "rows[1].STRIAN"),
        ({"STRAIN": "Tired", "strain": "None"}, "rows[1].strain"),
        ({"RESTED": "maybe"}, "rows[1].RESTED"),
        ({"NIGHTS": 1.5}, "rows[1].NIGHTS"),
        ({"NIGHTS": True}, "rows[1].NIGHTS"),
        ({"HOURS": float("nan")}, "rows[1].HOURS"),
        ({"HOURS": "1e999999999"}, "rows[1].HOURS"),
        ({"REMARK": {}}, "rows[1].REMARK"),
        ({"REVIEW_DATE": "03/04/2026"}, "rows[1].REVIEW_DATE"),
        ("Tired", "rows[1]"),
        ([], "rows[1]"),
    ],
)
def test_a_faulty_row_is_named(row, path):
    with pytest.raises(InvalidRow) as caught:
        load(scored()).evaluate([ROWS[0], row])
    assert list(caught.value.errors) == [path]


def test_the_language_loads_neither_django_nor_sqlglot():
    code = "import sys, formulas.language; sys.exit(bool({'django', 'sqlglot'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("cut", ["0.1", "2", "1 / 3"])
def test_numbers_that_share_a_band_are_told_apart_at_its_very_edge(cut):
    edge = Fraction(cut.replace(" ", ""))
    near = [math.nextafter(float(edge), to) for to in (-9, float(edge), 9)]
    hours = [*near, -1, 0, 2, 2.0, 7.25, None]
    formula = load(seed(total(f"100 * (HOURS < {cut}) + 10 * (HOURS == {cut}) + (HOURS > {cut})")))
    written = [Fraction(str(n)) for n in hours if n is not None]
    expected = sum(100 * (n < edge) + 10 * (n == edge) + (n > edge) for n in written)
    assert formula.evaluate([{"HOURS": n} for n in hours]).output == {"X": expected}


@pytest.mark.parametrize(
    "bad", [math.nan, math.inf, 10**400, True, "soon"], ids=lambda n: str(n)[:9]
)
def test_a_faulty_number_does_not_hide_in_a_band(bad):
    with pytest.raises(InvalidRow, match=r"rows\[0\].HOURS"):
        load(seed(count("HOURS > 2"))).evaluate([{"HOURS": bad}, {"HOURS": 3.5}, {"HOURS": 1}])


def test_a_python_comment_ends_with_its_line():
    assert value(expr("# Each day's\n1  # first\n+ len('#\\'#')  # second")) == 4


@pytest.mark.parametrize("label", ["3 stars", "1st class", "5-star", "2 or 3", "4.5★"])
def test_a_bare_label_may_start_with_a_digit(label):
    assert value(expr("4", "S"), case("S", ("> 3", label), "Other")) == label


@pytest.mark.parametrize("name", ["सेवा", "บริการที่", "வலி"])
@pytest.mark.parametrize("points", ["2 if {} else 0", "CASE WHEN {} THEN 2 ELSE 0 END"])
def test_a_name_may_have_vowel_signs_and_tone_marks(name, points):
    fields = [{"name": name, "type": "bool"}]
    formula = load(seed(total(points.format(name)), extract={"fields": fields}))
    assert formula.evaluate([{name: True}, {name: False}]).verdict == 2
