"""Verdicts whose labels start with a digit, and figures that are no label."""

import pytest

from formulas.compiling.agenda_check import check_against_agenda
from formulas.compiling.outline import compile_outline
from formulas.language import load

SCALE = "# Stock\n\n## Points\n- Late: 2 points\n- Broken: 5 points\n\n## Verdicts\n"


def compiled(verdicts):
    return load(compile_outline(SCALE + verdicts).seed)


@pytest.mark.parametrize(
    "labels",
    [("1 star", "3 stars"), ("2nd class", "1st class"), ("1-star", "4.5★"), ("2 cups", "9 cups")],
)
@pytest.mark.parametrize(
    "form",
    [
        "- **{}** if the score is 5 or more\n- **{}** otherwise",
        "**{}** if any of the following is true:\n- The score is 5 or more\n\n**{}** otherwise",
        "- **{}**: 5+\n- **{}**: 0-4",
        "- If the score is 5 or more: **{}**\n- Otherwise **{}**",
        "### {}\n- The score is 5 or more\n### {}\nOtherwise",
    ],
)
def test_a_marked_label_may_start_with_a_digit(form, labels):
    verdicts = form.format(*labels)
    formula = compiled(verdicts)
    assert formula.verdicts == list(labels)
    assert check_against_agenda(formula, SCALE + verdicts) == []


@pytest.mark.parametrize(
    ("verdicts", "labels"),
    [
        ("- 1 star if the score is 5 or more\n- 3 stars otherwise", ["1 star", "3 stars"]),
        ("- 1 star: 5+\n- 3 stars: 0-4", ["1 star", "3 stars"]),
        ("- 5 or more -> 1 star\n- Otherwise: 3 stars", ["1 star", "3 stars"]),
        ("- **1** if the score is 5 or more\n- **2** otherwise", ["1", "2"]),
        ("- 3 late items: Warn\n- Otherwise: Fine", ["Warn", "Fine"]),
        ("- **3 late items**: Warn\n- Otherwise: Fine", ["Warn", "Fine"]),
        ("- Warn if there are **3 late items**\n- Fine otherwise", ["Warn", "Fine"]),
        ("- **5 points or more**: Warn\n- **0-4**: Fine", ["Warn", "Fine"]),
    ],
)
def test_a_figure_is_a_label_only_where_it_is_no_condition(verdicts, labels):
    assert compiled(verdicts).verdicts == labels


def test_in_prose_the_figure_of_a_label_is_no_number_to_compute_with():
    formula = compiled("- **2nd class** if the score is 5 or more\n- **3 stars** otherwise")
    prose = "Lateness costs 2 and damage 5. From 5 on we say 2nd class. The rest get 3 stars."
    assert [finding.code for finding in check_against_agenda(formula, prose)] == ["unverified"]
