import pytest
from hypothesis import given, settings
from jsonschema import Draft202012Validator

from formulas.language import InvalidSeed, check, json_schema, load
from tests.formulas.language import fuzz_expressions
from tests.formulas.language.seeds import FIELDS, case, count, expr, scored, seed, total


def found(data):
    return [(each.code, each.path) for each in check(data) if each.code != "unused_field"]


def with_field(**field):
    return seed(count(None), extract={"fields": [{"name": "F", **field}]})


@pytest.mark.parametrize(
    ("data", "code", "path"),
    [
        ([], "wrong_shape", "seed"),
        (scored(output=None), "missing_key", "output"),
        (scored(filter={"keywords": "tired"}), "wrong_shape", "filter.keywords"),
        (scored(filters={}), "unknown_key", "filters"),
        (scored(task_name="a\x00b"), "wrong_shape", "seed"),
        (scored(task_name="a" * 1_000_001), "too_large", "seed"),
        (scored(output=["VERDIKT"]), "unknown_name", "output[0]"),
        (with_field(type="enum", values=["a"]), "wrong_shape", "extract.fields[0].values"),
        (with_field(type="enum", values={"a": "", "A": ""}), "wrong_shape", "extract.fields[0]"),
        (with_field(type="int", name="age_years"), "duplicate_name", "extract.fields[0].name"),
        (seed({"name": "X", "op": "avg"}), "unknown_op", "compute[0].op"),
        (seed({"name": "X", "op": "sum"}), "missing_key", "compute[0].expr"),
        (seed(count(None), count(None, "x")), "duplicate_name", "compute[1].name"),
        (seed(count({"MOOD": "Low"})), "unknown_name", "compute[0].where"),
        (seed(count({"STRAIN": "Sleepy"})), "unknown_value", "compute[0].where"),
        (seed(count({"NIGHTS": {"~": 2}})), "wrong_shape", "compute[0].where"),
        (seed(count({"NIGHTS": "many"})), "type_error", "compute[0].where"),
        (seed(count("STRAIN >= 'Tired'")), "type_error", "compute[0].where"),
        (seed(count("NIGHTS or 1")), "type_error", "compute[0].where"),
        (seed(total("STRAIN + 1")), "type_error", "compute[0].expr"),
        (seed(expr("NIGHTS + 1")), "unknown_name", "compute[0].expr"),
        (seed(expr("Y", "X"), expr("1", "Y")), "unknown_name", "compute[0].expr"),
        (seed(case("STRAIN", ("Sleepy", 1))), "unknown_value", "compute[0].rules[0].when"),
        (seed(case("STRAIN", ("Tired", "High"))), "type_error", "compute[0].rules[0].then"),
        (seed(case(None, "Low", ("1 > 0", "High"))), "wrong_shape", "compute[0].rules[0]"),
        (
            scored(search_strategy={"stopping_condition": "VERDICT == 'Hihg'"}),
            "unknown_value",
            "search_strategy.stopping_condition",
        ),
    ],
)
def test_an_error_names_its_place(data, code, path):
    assert found(data) == [(code, path)]
    with pytest.raises(InvalidSeed) as caught:
        load(data)
    assert [problem["path"] for problem in caught.value.as_dict()["problems"]] == [path]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("1 +", "syntax_error"),
        ("CASE WHEN RESTED THEN 1", "syntax_error"),
        ("CASE WHEN RESTED THEN 1 ELSE 0 END --1", "syntax_error"),
        ("NIGHTS HOURS", "syntax_error"),
        ("1; 2", "unsupported"),
        ("NIGHTS.real", "unsupported"),
        ("context.__class__", "unsupported"),
        ("open('notes')", "unsupported"),
        ("[n for n in (1, 2)]", "unsupported"),
        ("(SELECT 1)", "unsupported"),
        ("min(NIGHTS)", "type_error"),
        ("1 / 0", "division_by_zero"),
        ("9 ** 9 ** 9", "too_large"),
        ("2 ** NIGHTS", "too_large"),
        ("((9 ** 16) ** 16) ** 16", "too_large"),
        ("POWER(9, 999999999) + CASE WHEN RESTED THEN 1 ELSE 0 END", "too_large"),
        ("(" * 5000 + "1" + ")" * 5000, "too_large"),
        ("-" * 5000 + "1", "too_large"),
        ("CASE WHEN RESTED THEN " * 900 + "1" + " END" * 900, "too_large"),
        ("CASE " * 20 + "1" + " WHEN 1 THEN 1 WHEN 2 THEN 2 ELSE 3 END" * 20, "too_large"),
    ],
    ids=lambda each: each[:30],
)
def test_a_bad_expression_is_refused(text, code):
    assert found(seed(total(text))) == [(code, "compute[0].expr")]


def test_each_faulty_step_is_reported_once():
    steps = total("NOPE", "A"), expr("A + 1", "B"), expr("B +", "C"), case("C", (">= 1", "x"), "y")
    assert [path for _, path in found(seed(*steps))] == ["compute[0].expr", "compute[2].expr"]


def test_a_message_offers_what_exists():
    assert check(seed(count({"STRAIN": "Sleepy"})))[0].message == (
        "STRAIN has no value 'Sleepy'. Choose from: None, Tired, Worn out."
    )


@pytest.mark.parametrize(
    ("term", "rules", "expected"),
    [
        ("1", [(">= 4", "A"), (">= 8", "B"), "C"], [("unreachable_verdict", ".rules[1]")]),
        ("1", [("< 0", "A"), "B"], [("unreachable_verdict", ".rules[0]")]),
        ("1", [("> 4", "A"), ("< 4", "B")], [("case_gap", ".rules")]),
        ("1", [("<= 3", "A"), (">= 4", "B")], []),
        ("0.5", [("<= 3", "A"), (">= 4", "B")], [("case_gap", ".rules")]),
        ("1", [(">= 0", "A")], []),
        ("-1", [("S * S > 4", "A")], [("case_gap", ".rules")]),
    ],
)
def test_warnings_about_rules(term, rules, expected):
    data = seed(total(term, "S"), case("S", *rules))
    assert found(data) == [(code, f"compute[1]{path}") for code, path in expected]


def test_other_warnings():
    data = seed(
        total("CASE WHEN REMARK = 'bad week' THEN 1 END"),
        extract={"fields": FIELDS[-2:]},
        filter={"keywords": ["my sleep", "I had"]},
    )
    assert [(each.severity, each.code, each.path) for each in check(data)] == [
        ("warning", "broad_keyword", "filter.keywords[1]"),
        ("warning", "unused_field", "extract.fields[0]"),
        ("warning", "free_text_test", "compute[0]"),
        ("warning", "case_gap", "compute[0]"),
    ]


def test_comments_nulls_and_values_on_a_bool_load_and_fit_the_published_schema():
    fields = [
        {"name": "A", "type": "bool", "values": {"true": "Yes"}, "description": None},
        {"name": "B", "type": "enum", "values": {"x": None}, "_why": 1},
    ]
    steps = total(2, where={"A": True, "B": "x"}), case("X", ("> 1", "High"), "Low")
    data = seed(*steps, extract={"fields": fields}, _metadata={}, search_strategy=None)
    assert check(data) == []
    assert Draft202012Validator(json_schema()).is_valid(data)
    assert not Draft202012Validator(json_schema()).is_valid(data | {"compute": [{"op": "avg"}]})


def test_a_formula_describes_itself():
    formula = load(scored("2 if AGE_YEARS < 1 and context.Team == 'a' else 0"))
    assert (formula.verdict_name, formula.verdicts) == ("VERDICT", ["High", "Raised", "Low"])
    assert (formula.needs_dates, formula.attributes) == (True, {"team"})
    assert formula.depends_on("verdict") == {"SCORE", "VOICE", "AGE_YEARS", "context.team"}


def test_a_json_flag_will_do_for_an_expression():
    formula = load(scored(search_strategy={"use_embeddings_when": False}))
    assert not formula.wants_embeddings(keyword_matched=0, total_reviews=9)


@settings(max_examples=40)
@given(fuzz_expressions.expressions)
def test_any_expression_gives_a_result_or_a_refusal(text):
    fuzz_expressions.try_everywhere(text)
