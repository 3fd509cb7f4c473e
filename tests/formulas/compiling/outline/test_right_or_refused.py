"""A line that bears on the result means exactly what it says, or is refused with a hint."""

from datetime import date

import pytest

from formulas.compiling.agenda_check import check_against_agenda
from formulas.compiling.outline import OutlineError, compile_outline
from formulas.compiling.outline.syntax import GRAMMAR
from formulas.language import load
from tests.formulas.compiling.outline.samples import MANUAL

FORM = """# Leaving risk

### Severity
- **Minor**: a small thing
- **Critical**: a reason to leave

### Source
- **Customer**: a member wrote it
- **Staff**: an employee wrote it

### Attendance
- **Missed**: did not come
- **Came**: was there

## Points
- Minor: 1 point
- Critical: 5 points

{}

**At risk** if {}
**Fine** otherwise
"""
RULE_LINE, VERDICT_LINE = 19, 21
MINOR, CRITICAL = ({"SEVERITY": value, "SOURCE": "Customer"} for value in ("Minor", "Critical"))
STAFF = {"SOURCE": "Staff"}
FOUR = [MINOR, MINOR | STAFF, CRITICAL, CRITICAL | STAFF]
BOOKED, GYM = {"BOOKED_ANOTHER_SESSION": True}, {"ANOTHER_GYM": True}


def agenda(rule="", condition="the score is 8 or more"):
    return FORM.format(rule, condition)


def aged(row, days):
    return row | {"AGE_YEARS": days / 365}


def output(text, rows):
    formula = load(compile_outline(text).seed)
    assert check_against_agenda(formula, text) == []
    return formula.evaluate(rows).output


def errors(seed_of, text):
    findings = check_against_agenda(load(compile_outline(seed_of).seed), text)
    return {finding.code for finding in findings if finding.severity == "error"}


SCORES = [
    ("Deductions:\n- Booked another session: 2 points", [CRITICAL | BOOKED, BOOKED], 1),
    ("Subtract points for these:\n- Booked another session: 2 points", [CRITICAL | BOOKED], 3),
    ("Ignore minor complaints from staff.", FOUR, 11),
    ("Ignore minor or staff complaints.", FOUR, 5),
    ("Ignore complaints that are minor and from staff.", FOUR, 11),
    ("Staff notes are ignored unless they are critical.", FOUR, 11),
    ("Only customer complaints count, unless they are critical.", FOUR, 11),
    ("Ignore:\n- Staff notes\n- Notes that mention another gym", [*FOUR, MINOR | GYM], 6),
    ("Add 2 points if they mention another gym.", [MINOR | GYM, GYM, MINOR], 6),
    ("Add 2 points for each critical complaint from staff.", FOUR, 14),
    ("Subtract 1 point if staff apologised.", [CRITICAL | STAFF], 5),
    ("Notes older than 90 days are ignored.", [aged(MINOR, 89), aged(CRITICAL, 91), MINOR], 2),
    ("Only notes from the last 2 weeks count.", [aged(MINOR, 13), aged(CRITICAL, 15), MINOR], 2),
    ("Ignore minor notes older than a month.", [aged(row, 40) for row in FOUR], 10),
    ("Start from 10.\n- Take off 1 for every missed session.", [{"ATTENDANCE": "Missed"}], 9),
    ("The score is capped at 10.", FOUR, 10),
    ("Ignore complaints about staff.", [CRITICAL | STAFF, MINOR | {"STAFF": True}], 5),
    ("Add 2 points if a child lives there.", [{"A_CHILD_LIVES_THERE": True}], 2),
    ("Damaged goods are worth 3 points.", [MINOR | {"DAMAGED_GOODS": True}], 4),
    ("A no-show counts as 3 points.", [{"NO_SHOW": True}], 3),
    ("A compliment is 2 points off.", [CRITICAL | {"COMPLIMENT": True}], 3),
    ("Ignore anonymous notes.", [MINOR, CRITICAL | {"ANONYMOUS_NOTES": True}], 1),
    ("Ignore everything except critical notes.", FOUR, 10),
    ("Notes older than 6 months count half.", [aged(CRITICAL, 200), aged(MINOR, 170)], 3.5),
    ("- Within 1 year: full\n- Older: half, unless critical", [aged(r, 400) for r in FOUR], 11),
    (
        "- Within 1 year: full\n- Older: half, or discard if 2+ recent notes mention another gym",
        [aged(CRITICAL, 400), aged(MINOR | GYM, 9), aged(GYM, 9)],
        1,
    ),
]


@pytest.mark.parametrize(("rule", "rows", "score"), SCORES)
def test_a_rule_of_points_means_what_it_says(rule, rows, score):
    assert output(agenda(rule), rows)["SCORE"] == score


MISSED = {"ATTENDANCE": "Missed"}
CONDITIONS = [
    ("the score is 8 or more, or 5 or more with a critical complaint", [CRITICAL], [MINOR] * 7),
    (
        "3 missed sessions within 30 days",
        [aged(MISSED, 29)] * 3,
        [MISSED, MISSED, aged(MISSED, 31)],
    ),
    ("the score is 5 or more, unless there is a staff note", [CRITICAL], [CRITICAL | STAFF]),
    ("2 minor notes and (a staff note or a missed session)", [MINOR, MINOR, MISSED], [MINOR] * 2),
    ("2 critical notes or fewer", [CRITICAL] * 2, [CRITICAL] * 3),
    ("2 critical notes or more", [CRITICAL] * 2, [CRITICAL]),
    ("2 staff notes mention another gym", [STAFF | GYM] * 2, [STAFF | GYM, GYM, STAFF]),
]


@pytest.mark.parametrize(("condition", "meeting", "missing"), CONDITIONS)
def test_a_condition_means_what_it_says(condition, meeting, missing):
    text = agenda(condition=condition)
    assert [output(text, rows)["VERDICT"] for rows in (meeting, missing)] == ["At risk", "Fine"]


def test_a_document_earns_every_item_of_a_signed_list():
    text = "## Points\n- Good food: +2\n- Long wait: -1\n\n**Go** if score > 0\n**Stay** otherwise"
    assert output(text, [{"GOOD_FOOD": True, "LONG_WAIT": True}])["SCORE"] == 1


@pytest.mark.parametrize(
    "verdicts",
    [
        "10 points or more is Drop. 5 to 9 points is Warn. Anything less is Keep.",
        "Vendors with 10 or more points are Drop.\nAt 5 points or more, the result is Warn.\n"
        "All other vendors are Keep.",
        "**Drop** if score >= 10\n**Warn** if score >= 5, otherwise **Keep**.",
        "| Total | Rating |\n|-|-|\n| 0-4 | Keep |\n| 5-9 | Warn |\n| 10+ | Drop |",
    ],
)
@pytest.mark.parametrize(
    "points", ["Late: 5 points\nLost: 10 points", "|A|Points|\n|Late|5|\n|Lost|10|"]
)
def test_points_and_verdicts_as_people_write_them(points, verdicts):
    text = f"## Points\n{points}\n\n{verdicts}"
    cases = [[], [{"LATE": True}], [{"LOST": True}]]
    assert [output(text, rows)["VERDICT"] for rows in cases] == ["Keep", "Warn", "Drop"]


@pytest.mark.parametrize(
    ("heading", "first", "second", "kinds"),
    [
        ("What to look for", "Damp", "No hot water", ["bool", "bool"]),
        ("Points", "Skipped a meal", "Poor sleep", ["bool", "bool"]),
        ("Concerns", "Bullying", "No heating", ["bool", "bool"]),
        ("Points", "High pulse", "Low mood", ["bool", "bool"]),
        ("Rating given", "Liked it", "Loved it", ["enum"]),
        ("Points", "Other", "Billing", ["enum"]),
        ("Incidents", "Minor fall", "Major fall", ["enum"]),
        ("Symptoms", "No symptom", "Pain", ["enum"]),
        ("Points by mood", "Feels low", "Feels fine", ["enum"]),
    ],
)
def test_separate_things_are_flags_and_grades_are_one_field(heading, first, second, kinds):
    text = f"## {heading}\n- {first}: 1\n- {second}: 2\n\n**Go** if score > 2\n**Stay** otherwise"
    assert [field["type"] for field in compile_outline(text).seed["extract"]["fields"]] == kinds


def test_a_document_earns_every_item_that_it_fits_and_a_modifier_needs_one():
    text = "## Points\n- Late: 1\n- Damaged: 3\n\n## Modifiers\n- Rude: +10\n\n"
    text += "**Go** if score > 2\n**Stay** otherwise"
    rows = [{"LATE": True, "DAMAGED": True}, {"LATE": True, "RUDE": True}, {"RUDE": True}]
    assert output(text, rows) == {"VERDICT": "Go", "SCORE": 15, "N_INCIDENTS": 2}


@pytest.mark.parametrize(
    ("start", "hint"),
    [
        ("## Points\n- Late: 1\n- Very late: 3", "several items"),
        ("## Points\n- Minor fall: 1\n- Major fall: 3\n- Poor sleep: 2", "several items"),
        ("## For each call log, check\n- Late: 1\n- Rude: 3", "Head a list"),
        ("## Signs\n- Sore: 1\n- Ill: 3\n\nOnly the top sign in each entry counts.", "Line 5"),
        ("## Signs\n- Sore: 1\n- Ill: 3\n\nOnly the highest-scoring sign counts.", "by kind"),
    ],
)
def test_a_list_that_may_be_meant_in_another_way_is_refused(start, hint):
    with pytest.raises(OutlineError, match=hint):
        compile_outline(f"{start}\n\n## Verdicts\n**Go** if score > 2\n**Stay** otherwise")


def test_one_thing_to_look_for_does_not_hide_another():
    text = (
        "## Look for\n- **Self-harm**\n- **Despair**\n\n**Outcome**\n\n"
        "**Urgent** if there is any self-harm\n**Clear** otherwise"
    )
    assert output(text, [{"SELF_HARM": True, "DESPAIR": True}])["VERDICT"] == "Urgent"


def test_a_field_may_list_its_values_on_one_line():
    text = (
        "## For each check-in\n- **Author**: member or staff\n- **Severity**: minor or major\n"
        "## Points\n- Minor: 1\n- Major: 3\n\nIgnore minor notes from staff.\n\n"
        "**Act** if score > 3\n**Wait** otherwise"
    )
    rows = [{"AUTHOR": a, "SEVERITY": s} for a in ("Member", "Staff") for s in ("Minor", "Major")]
    assert output(text, rows)["SCORE"] == 7


def test_a_meaning_that_lists_examples_stays_a_value():
    text = agenda("Add 1 point if they mention rain.").replace("a member wrote it", "rain or snow")
    text = text.replace("**At risk** if", "**At risk** if 2 staff notes, or")
    assert output(text, [MINOR])["SCORE"] == 1


def test_points_that_can_never_reach_a_verdict_have_the_wrong_sign():
    with pytest.raises(OutlineError, match="all the points go the other way"):
        compile_outline(agenda("Everyone starts with 100 points.", "the score is below 50"))


def test_points_under_the_name_of_a_value_are_not_given_to_every_document():
    with pytest.raises(OutlineError, match='Line 19: "Staff notes"'):
        compile_outline(agenda("### Staff notes\n- Rude: +2"))


def test_an_age_in_days_is_exact_in_a_leap_year():
    formula = load(compile_outline(agenda("Ignore notes at least 30 days old.")).seed)
    rows = [MINOR | {"REVIEW_DATE": "2024-02-15"}, CRITICAL | {"REVIEW_DATE": "2024-02-14"}]
    assert formula.evaluate(rows, as_of=date(2024, 3, 15)).output["SCORE"] == 1


@pytest.mark.parametrize(
    ("rule", "hint"),
    [
        ("Critical complaints count double.", "Add 2 points if"),
        ("Staff feedback is noise.", "Description:"),
        ('Count the notes on drink. "One glass" does not count.', '"Count the notes on drink."'),
        ("Look at notes on drink; jokes do not count.", '";" can\'t be read'),
        ("Extra points:\n- Late: +1 point (maximum 5 points)", "Only the whole score"),
        ("Absence: they did not come", "make its name bold"),
        ("## Check-ins\n- Mood: a number from 1 to 10", "no number fields"),
        ("Ignore staff jokes.", "not made of defined values"),
        ("Ignore minor and staff complaints.", "both or either"),
        ("Ignore staff notes or notes older than 90 days.", "a rule of its own"),
        ("Only customer notes count, except minor ones.", "in or keep them out"),
        ("Add 5 points if there are 3 missed sessions.", "for each document"),
        ("Add 3 points for the second missed session.", "count documents"),
        ("Ignore staff notes.\n- by trainees", "among the rules"),
        ("Ignore staff notes, minor notes.", "both or either"),
        ("Ignore staff notes and customer notes older than 30 days.", "a rule of its own"),
        ("Only the worst note counts.", "not made of defined values"),
        ("A critical note is worth 8 points.", "If it should earn both"),
        ("Each staff note scores 0 points.", "If it should earn both"),
        ("Staff start at 5.", "There is one score"),
        ("Every complaint starts with 2 points.", "There is one score"),
        ("Extra points:\n- Both: 5 points", "names no one value"),
        ("Extra points:\n- Late (first time is free): +1", "its own line"),
        ("Extra points:\n- Late: 1 point (waived on Fridays)", "before the colon"),
        ("## Automatic fail\n- Abuse", "may be a rule"),
        ("Threshold: 8 points", "nothing that a document tells"),
        ("Coaches may add 2 points.", "unclear"),
        ("If the score is below 0, treat it as 0.", "among the rules"),
        ("**Note**: scores are reviewed monthly", "among the rules"),
        ("Extra points:\n- Rude: 2-4 points", "among the rules"),
        ("Extra points:\n- Rude: 2 points - but not for staff", "its own line"),
        ("Recency:\n- Within 30 days: +2", "not one weight"),
        ("Add 1 point per day late.", "count documents"),
        ("Extra points:\n- Rude (only when critical): +2", "only if it is"),
        ("Good signs:\n- Booked again: 2 points", 'Write "+2" or "-2"'),
        ("Penalties:\n- Late: 2 points", 'Write "+2" or "-2"'),
        ("Deductions:\n- Booked again: +2 points", "Subtract 2 points if"),
        ("Extra points:\n- Late twice in a month: +2", "count documents"),
        ("Extra points:\n- Late: +2, up to 6", "capped at"),
        ("### Kind\n- **Joke**: these are ignored\n- **Real**: meant", "its own line"),
    ],
)
def test_a_rule_that_is_not_read_whole_is_refused(rule, hint):
    with pytest.raises(OutlineError) as refusal:
        compile_outline(agenda(rule))
    assert refusal.value.line == RULE_LINE + ("\n" in rule)
    assert hint in refusal.value.cause


@pytest.mark.parametrize(
    "condition",
    [
        "3 missed sessions in a row",
        "3 missed sessions within 30 days of each other",
        "3 missed sessions in any 30-day period",
        "more than 30% of notes are critical",
        "most complaints are critical",
        "the average score is 3 or more",
        "the latest note is critical",
        "all complaints are critical",
        "fever and swelling are both present",
        "2 staff injuries",
        "the staff score is 8 or more",
        "there are lots of complaints",
        "the member keeps complaining",
        "critical notes exceed minor notes",
        "2 complaints in January",
        "2 stars or lower",
        "the score is 8 or more and rising",
        "pain is mentioned and swelling is mentioned",
        "3 missed sessions a month",
        "more than 2 but fewer than 5 minor notes",
        "2 critical or 3 minor notes in the last 30 days",
        "there are more critical notes than minor ones",
        "2 complaints about the same coach",
        "the member has not come for a while",
        "the score is 8 or more or 2 critical notes and a staff note",
        "the score is 8 or more in the last 30 days",
    ],
)
def test_a_condition_across_documents_is_refused(condition):
    with pytest.raises(OutlineError) as refusal:
        compile_outline(agenda(condition=condition))
    assert refusal.value.line == VERDICT_LINE


@pytest.mark.parametrize(
    "sentence",
    [
        "Absences in a storm are excused.",
        "Jokes are set aside.",
        "The other sites are OK.",
        "Anonymous notes are worthless.",
        "Duplicates merge into a single complaint.",
        "We look at this quarter.",
    ],
)
def test_an_opening_sentence_that_may_be_a_rule_is_not_taken_for_description(sentence):
    with pytest.raises(OutlineError, match="Line 2: "):
        compile_outline(agenda().replace("\n\n", f"\n{sentence}\n", 1))


def test_every_refused_line_is_named_at_once():
    with pytest.raises(OutlineError, match=r"(?s)Line 19: .*Line 21: .*a model approach"):
        compile_outline(agenda("Points double in May.", "most notes are critical"))


@pytest.mark.parametrize(
    ("rule", "misread", "code"),
    [
        (SCORES[0][0], "Bonuses:\n- Booked another session: 2 points", "wrong_points"),
        (SCORES[2][0], "Ignore minor notes. Ignore staff notes.", "wrong_points"),
        (SCORES[2][0], "", "excluded_rows_count"),
        (SCORES[6][0], "Only customer complaints count.", "wrong_points"),
        ("Ignore notes older than 90 days.", "", "excluded_rows_count"),
        ("Ignore notes older than 90 days.", "Ignore notes older than 60 days.", "wrong_points"),
    ],
)
def test_the_check_refuses_a_misreading(rule, misread, code):
    assert code in errors(agenda(misread), agenda(rule))


def test_the_check_passes_a_right_seed_that_is_written_in_another_way():
    rules = (
        "Ignore minor complaints from staff.\nNotes older than 90 days are ignored.\n"
        "Add 2 points if they mention another gym.\n\n"
        "Deductions:\n- Booked another session: 2 points"
    )
    condition = f"{CONDITIONS[0][0]}, or {CONDITIONS[1][0]}"
    kept = "(LEVEL != 'minor' or WHO != 'staff') and AGE_YEARS <= 0.25"
    points = (
        "(5 if LEVEL == 'critical' else 1 if LEVEL == 'minor' else 0) + 2 * OTHER_GYM - 2 * BOOKED"
    )
    fields = [
        {"name": "LEVEL", "type": "enum", "values": {"none": "", "minor": "", "critical": ""}},
        {"name": "WHO", "type": "enum", "values": {"customer": "", "staff": ""}},
        *({"name": name, "type": "bool"} for name in ("OTHER_GYM", "BOOKED", "MISSED_SESSION")),
    ]
    when = "SCORE >= 8 or (SCORE >= 5 and BAD > 0) or GONE > 2"
    compute = [
        {"name": "SCORE", "op": "sum", "where": kept, "expr": points},
        {"name": "BAD", "op": "count", "where": f"LEVEL == 'critical' and {kept}"},
        {
            "name": "GONE",
            "op": "count",
            "where": f"MISSED_SESSION and AGE_YEARS < 0.083 and {kept}",
        },
        {
            "name": "VERDICT",
            "op": "case",
            "rules": [{"when": when, "then": "At risk"}, {"else": "Fine"}],
        },
    ]
    seed = {
        "filter": {"keywords": []},
        "extract": {"fields": fields},
        "compute": compute,
        "output": ["VERDICT", "SCORE"],
    }
    findings = check_against_agenda(load(seed), agenda(rules, condition))
    assert [finding.message for finding in findings if finding.severity == "error"] == []


def test_the_check_refuses_a_count_without_its_window():
    ever, lately = (agenda(condition=f"3 missed sessions{w}") for w in ("", " within 30 days"))
    assert errors(ever, lately) == {"wrong_verdict"}


def test_an_agenda_that_is_not_read_whole_blocks_no_seed():
    right = agenda("Add 5 points if it is critical.").replace("Fine", "Steady")
    assert errors(right, agenda("Critical complaints count double.")) == set()


TERMS = (
    "# Care\n## {}\n- **No-show**: did not come\n- **Low mood**: sad\n- **High fee**: too dear\n"
)
VERDICTS = "## Verdicts\n- **Act** if {}\n- **Fine** otherwise"


@pytest.mark.parametrize("heading", ["Definitions", "Concerns", "Terms\n### Warning signs"])
@pytest.mark.parametrize(
    ("points", "score"),
    [("- No-show: 1 point\n- Low mood: 2 points", 3), ("- No-show: 4 points, unless low mood", 0)],
)
def test_a_document_may_fit_several_separate_terms(heading, points, score):
    text = f"{TERMS.format(heading)}## Points\n{points}\n{VERDICTS.format('the score is 3+')}"
    assert output(text, [{"NO_SHOW": True, "LOW_MOOD": True}, {}])["SCORE"] == score


def test_separate_terms_that_are_scored_by_kind_exclude_each_other():
    points = "## Points by kind\n- No-show: 1 point\n- Low mood: 2 points\n"
    text = TERMS.format("Definitions") + points + VERDICTS.format("the score is 3+")
    assert output(text, [{"CATEGORY": "Low mood"}])["SCORE"] == 2


@pytest.mark.parametrize(
    ("meaning", "meeting", "missing"),
    [
        ("one of low, neutral, high", {"MOOD": "Low"}, {"MOOD": "High"}),
        ("any remark on a low or a high state of mind", {"LOW_MOOD_NOTES": True}, {"MOOD": True}),
    ],
)
def test_a_word_of_a_meaning_narrows_a_count(meaning, meeting, missing):
    text = f"# Diary\n- **Mood**: {meaning}\n{VERDICTS.format('not less than 2 low mood notes')}"
    assert [output(text, [row] * 2)["VERDICT"] for row in (meeting, missing)] == ["Act", "Fine"]


def test_the_manual_has_the_real_grammar():
    assert GRAMMAR.read_text() in MANUAL


def test_an_item_with_no_points_is_not_hidden_by_another():
    condition = "the score is 3 or more, unless there is a complaint"
    text = f"## Points\n- Praise: 3 points\n- Complaint: 0 points\n{VERDICTS.format(condition)}"
    rows = [{"PRAISE": True}, {"PRAISE": True, "COMPLAINT": True}]
    assert [output(text, [row])["VERDICT"] for row in rows] == ["Act", "Fine"]


@pytest.mark.parametrize(
    ("condition", "hint"),
    [
        ("at least 20% of reviews mention a dirty room", "may be a share"),
        ("20 per cent of surveys mention a dirty room", "may be a share"),
        ("a quarter of the reviews mention a dirty room", "may be a share"),
        ("fewer than 3 surveys", "the documents themselves"),
        ("neither low mood nor high fee", "no X and no Y"),
    ],
)
def test_a_count_that_may_mean_something_else_is_refused(condition, hint):
    with pytest.raises(OutlineError, match=hint):
        compile_outline(TERMS.format("Flags") + VERDICTS.format(condition))


@pytest.mark.parametrize(
    ("lines", "hint"),
    [
        ("- Goal: 5 points (counted once)", "only once"),
        ("- Habit: 1 point per note", "end the line at its points"),
        ("- Tired: 2 points each, up to 6 points", "one item's points"),
        ("\nResult:\n- Urgent: score of at least 9", 'Write "Verdicts:"'),
    ],
)
def test_a_hint_speaks_of_what_was_written(lines, hint):
    with pytest.raises(OutlineError, match=hint):
        compile_outline(f"## Points\n- Pain: 2 points\n{lines}\n{VERDICTS.format('3+ points')}")


def test_description_does_not_swallow_the_points_below_it():
    lead = "Description: these matter too\n"
    with pytest.raises(OutlineError, match=f"Line {RULE_LINE + 1}"):
        compile_outline(agenda(lead + "- Booked another session: 2 points"))
    assert output(agenda(lead + "- Read them each week"), FOUR)["SCORE"] == 12
