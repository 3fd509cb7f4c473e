import pytest
from hypothesis import given, settings

from formulas.compiling.outline import OutlineError, compile_outline, is_outline
from tests.formulas.compiling.outline import fuzz_outlines

POINTS = "# Stock\n## Points\n- Late: 2 points\n- Broken: 5 points\n"
RULES = POINTS + "## Verdicts\n"
SOUND = RULES + "- Drop if score >= 8\n- Keep otherwise\n"
PROSE = "# Stock\n\nDrop a vendor who is often late. Keep the others."


@pytest.mark.parametrize(
    ("agenda", "line", "cause"),
    [
        (" \r\n\t", 1, "empty"),
        (POINTS, 4, "no verdicts"),
        (PROSE, 3, "can't be read whole"),
        (
            RULES + "- Drop if score >= 4\n- Warn if score >= 8\n- Keep otherwise",
            7,
            "never give Warn",
        ),
        (
            RULES + "- Drop if score >= 4\n- Warn if score >= 4\n- Keep otherwise",
            7,
            "never give Warn",
        ),
        (RULES + "- Drop if score >= 4\n- Keep if score <= 6", 7, "4 gives both Keep and"),
        (
            RULES + "- Drop if score is between 9 and 3\n- Keep otherwise",
            6,
            "contradict each other",
        ),
        (RULES + "- Drop if score >= 8\n- Keep if score < 4", 7, "score of 4 has no verdict"),
        (
            RULES + "- Drop if 2 or more late\n- Warn if 3 or more late\n- Keep otherwise",
            7,
            "never give",
        ),
        (
            RULES + "- Drop if the average score is 3\n- Keep otherwise",
            6,
            '"average" can\'t be read',
        ),
        (SOUND + "- Warn otherwise", 8, "both claim every other case"),
        (SOUND.replace("Broken", "Late"), 4, "already has points, on line 3"),
        (SOUND.removeprefix(POINTS), 2, "no list gives any points"),
        (SOUND + "## Age\n- Within 2 years: full\n- 1-3 years: half", 10, "overlaps"),
        (SOUND + "## Age\n- Within 2 years: full\n- Over 2 years: a bit", 10, "can't be read"),
        (RULES + "**Drop** if any of the following:\n\n**Keep** otherwise", 6, "No list follows"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_refusal_gives_the_line_and_the_cause(agenda, line, cause):
    with pytest.raises(OutlineError) as refusal:
        compile_outline(agenda)
    assert refusal.value.line == line
    assert refusal.value.detail.startswith(f"agenda: Line {line}: ")
    assert cause in refusal.value.cause


def test_prose_is_left_to_a_model_but_a_contradiction_is_not():
    assert not is_outline(PROSE)
    with pytest.raises(OutlineError, match="contradict"):
        is_outline(RULES + "- Drop if score >= 4\n- Warn if score >= 8\n- Keep otherwise")


def test_a_contradiction_in_what_was_not_read_whole_is_left_to_a_model_too():
    assert not is_outline(SOUND + "- Warn otherwise\n\nThe last line is only for new vendors.")


def test_a_modifier_that_is_narrower_than_the_points_passes_its_own_check():
    narrower = "## Damp\nFor each confirmed delivery:\n- Wet: +1 point\n"
    agenda = SOUND.replace("## Points", f"{narrower}## Points")
    assert compile_outline(agenda).seed["extract"]["fields"][0]["name"] == "CONFIRMED_STATUS"
    fuzz_outlines.compile_and_check(agenda)


@settings(max_examples=15)
@given(fuzz_outlines.agendas())
def test_a_mangled_agenda_is_refused_or_gives_a_seed_that_passes_its_own_check(agenda):
    fuzz_outlines.compile_and_check(agenda)
