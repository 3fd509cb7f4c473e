import re
from textwrap import indent

import pytest

from formulas.compiling.outline import OutlineError, compile_outline
from tests.formulas.compiling.outline.samples import AGENDAS, judge

INJURY = {"SOURCE": "Own", "SYMPTOM": "Injury", "AGE_YEARS": 0.4}
OUTAGE = {"TICKET_STATUS": "Verified", "IMPACT": "Outage"}
LOST = {"HARM": "Lost time", "AGE_YEARS": 1}
MAJOR = {"FINDING_GRADE": "Major"}
SCALE = "# Stock\n\n## Points\n- Late: 2 points\n- Broken: 5 points\n\n## Verdicts\n"
KINDS = """# Support tickets
### Severity
- **Minor bug**: looks wrong
- **Major bug**: does not work
### Resolution
- **Resolved**: fixed
- **Open**: not fixed
### Promise of a fix
- **Promise made**: a date was given
- **No promise**: none was
## Verdicts
- **Urgent** if {}
- **Routine** otherwise
"""


@pytest.mark.parametrize(
    ("name", "rows", "expected"),
    [
        ("manual", [INJURY | {"TRAINED_ANYWAY": True}], (5.5, "Ease off")),
        ("manual", [INJURY] * 2, (8, "Stop")),
        ("manual", [INJURY | {"AGE_YEARS": 0.6}] * 2, (8, "Ease off")),
        ("manual", [INJURY | {"SOURCE": "Hearsay"}] * 9, (0, "Carry on")),
        ("manual", [INJURY | {"SYMPTOM": "No symptom", "TRAINED_ANYWAY": True}], (0, "Carry on")),
        ("tickets", [OUTAGE | {"AGE_YEARS": 0.05}] * 2, (20, "Escalate")),
        ("tickets", [OUTAGE, OUTAGE | {"REOPENED": True, "AGE_YEARS": 0.2}], (16, "Watch")),
        ("tickets", [OUTAGE | {"THANKED_THE_AGENT": True}], (7, "Healthy")),
        (
            "tickets",
            [OUTAGE | {"AGE_YEARS": 0.3}, OUTAGE | {"TICKET_STATUS": "Duplicate"}],
            (0, "Healthy"),
        ),
        ("site", [LOST, LOST, {"GUARD_RAILS": "Missing"}], (None, "Closed")),
        ("site", [LOST, LOST], (None, "Open")),
        ("site", [LOST | {"AGE_YEARS": 0.1}], (None, "Notice")),
        ("site", [{"HARM": "Near miss"}, {"HARM": "First aid"}] * 2, (None, "Notice")),
        ("site", [{"HARM": "Near miss", "SOURCE": "Hearsay"}] * 4, (None, "Open")),
        ("site", [{"WORKERS_WITHOUT_HELMETS": True}] * 3, (None, "Notice")),
        ("tutors", [], (50, "Keep")),
        ("tutors", [{"WASTED": True, "THE_TUTOR_WAS_LATE": True}] * 2, (32, "Retrain")),
        ("suppliers", [MAJOR] * 2, (24, "Suspend")),
        ("suppliers", [MAJOR | {"AGE_YEARS": 1}] * 2, (9.6, "Re-audit")),
        ("suppliers", [MAJOR | {"AGE_YEARS": 4}] * 2, (0, "Approve")),
        ("burnout", [{"STRAIN": "Drained", "POOR_SLEEP": True}], (5, "Check in")),
        ("burnout", [{"STRAIN": "Drained", "CONFIRMED_STATUS": "Not confirmed"}], (0, "Fine")),
    ],
)
def test_agendas_of_every_style_give_their_verdicts(name, rows, expected):
    assert judge(AGENDAS[name], rows) == expected


def test_a_seed_keeps_the_agendas_labels_and_the_usual_outputs():
    seed = compile_outline(AGENDAS["manual"]).seed
    assert [(f["name"], list(f.get("values", ()))) for f in seed["extract"]["fields"]] == [
        ("SOURCE", ["Own", "Hearsay"]),
        ("SYMPTOM", ["No symptom", "Soreness", "Exhaustion", "Injury"]),
        ("TRAINED_ANYWAY", []),
        ("TOOK_A_REST_DAY", []),
    ]
    assert seed["output"] == ["VERDICT", "SCORE", "N_INCIDENTS"]
    assert seed["filter"] == {"keywords": ["pain", "sore", "exhausted", "skipped"]}


@pytest.mark.parametrize("name", ["manual", "tickets", "tutors"])
@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: re.sub(r"(?m)^[-*] ", "• ", text),
        lambda text: re.sub(r"(?m)^[-*] ", "+   ", text),
        lambda text: re.sub(r"(?m)^[-*] ", "– ", text),
        lambda text: re.sub(r"(?m)^[-*] ", "7) ", text),
        lambda text: re.sub(r"(?m)^[-*] ", "iv. ", text),
        lambda text: re.sub(r"(?m)^[-*] ", "B.\t", text),
        lambda text: re.sub(r"(?m)^( *[-*] )", r"\t\1", text),
        lambda text: re.sub(r"(?m)^- (?![<>+-])", "-", text),
        lambda text: re.sub(r"(?m)^(##+) (?=\D)", r"\1 2.1 ", text),
        lambda text: re.sub(r"(?<=\d)\.(?=\d)", ",", text),
        lambda text: indent(text, "    "),
        lambda text: re.sub(r"(?<= )-(?=\d)", "−", text).replace(">=", "≥"),
    ],
)
def test_the_way_it_was_typed_changes_nothing(name, retype):
    assert compile_outline(retype(AGENDAS[name])) == compile_outline(AGENDAS[name])


@pytest.mark.parametrize(
    "rules",
    [
        "- Drop if the total score is 10 or higher\n- Warn if score > 4\n- Keep otherwise",
        "Drop: 10 or more\nWarn: 5 to 9\nEverything else is Keep.",
        "- Keep: 0-4\n- Warn: 5 to 9\n- Drop: 10+",
        "- **Warn**: 5 <= score < 10\n- **Drop**: score >= 10\n- **Keep**: anything else",
        "If the score is at least ten, the vendor is **Drop**.\n"
        "If the score reaches 5, it is **Warn**.\nOtherwise, it is **Keep**.",
        "| Verdict | When |\n|-|-|\n| Keep | under 5 |\n| Warn | under 10 |\n| Drop | else |",
    ],
)
def test_thresholds_in_any_wording(rules):
    late, broken = {"LATE": True}, {"BROKEN": True}
    cases = [[late, late], [broken], [late, late, broken], [broken, broken]]
    assert [judge(SCALE + rules, rows) for rows in cases] == [
        (4, "Keep"),
        (5, "Warn"),
        (9, "Warn"),
        (10, "Drop"),
    ]


@pytest.mark.parametrize(
    ("condition", "where", "when"),
    [
        (
            "two or more major tickets are open",
            {"SEVERITY": "Major bug", "RESOLUTION": "Open"},
            ">= 2",
        ),
        ("more than 3 minor or major bugs", {"SEVERITY": ["Minor bug", "Major bug"]}, "> 3"),
        ("no tickets are resolved", {"RESOLUTION": "Resolved"}, "<= 0"),
        (
            "a major bug occurs after a promise of a fix",
            {"SEVERITY": "Major bug", "PROMISE_OF_A_FIX": "Promise made"},
            ">= 1",
        ),
        ("multiple tickets ask for a refund", {"TICKETS_ASK_FOR_A_REFUND": True}, ">= 2"),
        ("3+ overnight major bugs", {"OVERNIGHT_MAJOR_BUGS": True}, ">= 3"),
        ("2 or more refunds", {"REFUNDS": True}, ">= 2"),
        ("5 or more tickets", None, ">= 5"),
        ("twenty-five or more separate minor bugs", {"SEVERITY": "Minor bug"}, ">= 25"),
        ("a dozen minor bugs", {"SEVERITY": "Minor bug"}, ">= 12"),
        ("a major bug is reported at least twice", {"SEVERITY": "Major bug"}, ">= 2"),
        ("major bugs occur 3 or more times", {"SEVERITY": "Major bug"}, ">= 3"),
        ("the number of major bugs is above 4", {"SEVERITY": "Major bug"}, "> 4"),
        ("2 or more tickets (major)", {"SEVERITY": "Major bug"}, ">= 2"),
        ("2 bugs that are at least minor", {"BUGS_THAT_ARE_AT_LEAST_MINOR": True}, ">= 2"),
        ('2 notes mention "a loss of 9 files"', {"A_LOSS_OF_9_FILES": True}, ">= 2"),
        ("a major bug recurs", {"MAJOR_BUG_RECURS": True}, ">= 1"),
    ],
)
def test_a_condition_counts_defined_values_only_if_they_say_it_all(condition, where, when):
    *_, count, verdict = compile_outline(KINDS.format(condition)).seed["compute"]
    assert (count.get("where"), verdict["rules"][0]["when"]) == (where, f"{count['name']} {when}")


def test_judgement_calls_and_description_are_listed_with_their_lines():
    agenda = SCALE.replace("\n\n", "\nBuyers write about\ndeliveries. They are busy.\n", 1) + (
        "**Drop** if several notes mention fraud\n**Keep** otherwise\n\n"
        "Description: a dropped vendor gets 2 letters."
    )
    assumptions = compile_outline(agenda).assumptions
    assert assumptions == [
        'Line 1: No "Keywords:" line is given, so every document is read.',
        'Line 2: Description only: "Buyers write about deliveries."',
        'Line 3: Description only: "They are busy."',
        "Line 4: A document earns every item of this list that it fits.",
        'Line 9: "Several" is read as 3 or more documents.',
        'Line 9: "notes mention fraud" is asked of each document alone, as the flag FRAUD.',
        'Line 12: Description only: "Description: a dropped vendor gets 2 letters."',
    ]


@pytest.mark.parametrize("name", ["manual", "site"])
@pytest.mark.parametrize("clause", ["\nZebras are a special case.\n", "- Zebras are special"])
def test_no_added_clause_is_dropped_silently(name, clause):
    lines = AGENDAS[name].splitlines()
    for place in (place for place, line in enumerate(lines) if not line):
        agenda = "\n".join([*lines[:place], clause, *lines[place:]])
        try:
            answer = compile_outline(agenda)
        except OutlineError as refusal:
            answer = refusal.detail
        # A list under a verdict that has none is refused at the verdict's line.
        assert re.search("zebras|how the list is joined", str(answer).casefold()), agenda


def test_labels_that_are_sql_or_have_quotes_stay_text():
    agenda = (
        "### Order\n- **Chef's**: a\n- **It's 'off'**: b\n## Points\n- Chef's: 1 point\n"
        "- It's 'off': 3 points\n\nExtra:\n- Select: +2\n- Table: +1\n## Verdicts\n"
        "- **Don't go** if score >= 5\n- **Go** otherwise"
    )
    assert judge(agenda, [{"ORDER_TYPE": "It's 'off'", "IS_SELECT": True}]) == (5, "Don't go")


def test_an_agenda_copied_as_one_block_of_code():
    fenced = compile_outline(f"```markdown\n{AGENDAS['manual']}```\n")
    assert fenced.seed == compile_outline(AGENDAS["manual"]).seed


@pytest.mark.parametrize(
    ("worth", "score"),
    [
        ("2 points off", 3),
        ("2 points are deducted", 3),
        ("reduces the score by two points", 3),
        ("+2,5 points", 7.5),
        ("twenty-one points", 26),
    ],
)
def test_points_in_any_wording(worth, score):
    agenda = f"{SCALE}- Drop if score > 99\n- Keep otherwise\n\nModifiers:\n- Gift: {worth}"
    assert judge(agenda, [{"BROKEN": True, "GIFT": True}]) == (score, "Keep")


@pytest.mark.parametrize(
    ("weight", "score"),
    [
        ("a tenth", 0.5),
        ("two-fifths of the points", 2),
        ("three quarters", 3.75),
        ("a third (multiply by 0.3)", 1.5),
        ("reduced by 20%", 4),
        ("divide by 4", 1.25),
    ],
)
def test_weights_in_any_wording(weight, score):
    bands = f"Recency:\n- Within 1 year: full\n- Over 1 year old: {weight}"
    agenda = f"{SCALE}- Drop if score > 99\n- Keep otherwise\n\n{bands}"
    assert judge(agenda, [{"BROKEN": True, "AGE_YEARS": 2}]) == (score, "Keep")


def test_a_value_is_named_without_the_noun_that_it_shares_with_another():
    agenda = KINDS.format("2 major tickets").replace("### R", "- **Loss**: a\n- **Hack**: b\n### R")
    assert judge(agenda, [{"SEVERITY": "Major bug"}] * 2) == (None, "Urgent")
