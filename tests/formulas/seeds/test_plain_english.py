import pytest

from formulas.language import load
from formulas.seeds.plain_english import StepDescription, describe_steps, value_in_words
from tests.formulas.judging import SEED


def worded(values=None, **step):
    steps = [*SEED["compute"], {"name": "IT", **step}]
    return describe_steps(load(SEED | {"compute": steps}), values)["IT"]


@pytest.mark.parametrize(
    ("expr", "words"),
    [
        ("(SCORE + 1) / 2", "(score + 1) ÷ 2."),
        ("SCORE / (SCORE / 2) + 1", "score ÷ (score ÷ 2) + 1."),
        ("SCORE - (SCORE + 1)", "score \N{MINUS SIGN} (score + 1)."),
        ("min(SCORE, 5, 7) + 1", "(the least of score, 5 and 7) + 1."),
        ("round(SCORE / 3, 2)", "(score ÷ 3) rounded to 2 decimal places."),
        ("SCORE % 2 = 0", "(the remainder of score ÷ 2) is 0."),
        (
            "SCORE > 1 AND (SCORE < 3 OR NOT SCORE <= 9)",
            "score is above 1 and (score is below 3 or not (score is at most 9)).",
        ),
        ("context.main_sport = 'judo'", "the subject's main sport is “judo”."),
        ("1 + (2 if SCORE >= 1 else 3)", "1 + (2 if score is at least 1; otherwise 3)."),
    ],
)
def test_an_expression_keeps_its_grouping(expr, words):
    assert worded(op="expr", expr=expr) == StepDescription(words)


def test_counts_and_sums_say_which_documents():
    where = {"SEVERITY": ["Mild", "Severe"], "TREATED": False}
    assert worded(op="count", where=where).lead == (
        "The number of relevant documents where severity is “Mild” or “Severe” and treated is no."
    )
    assert worded(op="sum", expr="2", where="AGE_YEARS < 1").lead == (
        "For each relevant document where the document is less than 1 year old, add 2."
    )


def test_points_and_their_weight_are_listed_apart():
    weighted = worded(op="sum", expr="3 * CASE WHEN AGE_YEARS > 1 THEN 0.5 ELSE 1 END")
    assert weighted.branches == ["3", "0.5 if the document is older than 1 year; otherwise 1"]


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("AGE_YEARS > 30 / 365", "older than 30 days"),
        ("AGE_YEARS > 0.0821917808", "older than 30 days"),
        ("AGE_YEARS * 365.25 <= 90", "at most 90 days old"),
        ("0.5 <= AGE_YEARS", "at least 6 months old"),
        ("CASE WHEN AGE_YEARS > 1 THEN FALSE ELSE TRUE END", "not older than 1 year"),
        ("AGE_YEARS < 0.082", "less than about 30 days old"),
        ("AGE_YEARS > 1.301", "older than 1.301 years"),
    ],
)
def test_an_age_is_said_in_the_unit_that_makes_it_whole(test, words):
    lead = worded(op="count", where=test).lead
    assert lead == f"The number of relevant documents where the document is {words}."


def test_a_choice_lists_its_branches_with_the_values_that_are_known():
    rules = [{"when": ">= 10", "then": "Stop"}, {"else": "Go"}]
    assert worded({"SCORE": 12}, op="case", source="SCORE", rules=rules).branches == [
        "“Stop” if score (12) is at least 10",
        "otherwise “Go”",
    ]


def test_a_shortened_number_says_so():
    assert [value_in_words(n) for n in (2.5, 1 / 3, 9.9999999)] == [
        "2.5",
        "about 0.333333",
        "about 10.0",
    ]
