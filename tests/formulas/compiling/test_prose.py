"""A model's rules are held to the words of their sentence, and code joins them into a seed."""

import pytest

from formulas.compiling.prose.reading import Observations, Plan, Reading, judge
from formulas.compiling.prose.rules import Rule
from formulas.compiling.prose.sentences import spelled_in
from formulas.language import load
from tests.formulas.compiling.tickets import add, verdict

REST = [
    ("Rudeness is worth 4 points.", [add("rudeness", "4")]),
    ("From 8 points a member is Red.", [verdict("Red", {"score": "8 or more"})]),
    ("Everyone else is Green.", [{"do": "otherwise", "verdict": "Green"}]),
]
RUDE, LATE = {"RUDENESS": True}, {"LATE": True}
OLD = RUDE | {"AGE_YEARS": 0.3}


def judged(*said):
    observed = Observations(subject="member", document="note", verdicts=["Red", "Amber", "Green"])
    rules = {n: [Rule(**rule) for rule in own] for n, (_, own) in enumerate(said, start=1)}
    agenda = "\n".join(["# Conduct", *(text for text, _ in said), "Description: it is made up."])
    # The last line keeps it from being an outline.
    return judge(Reading(f"{agenda}\nThank you kindly.", observed, Plan(keywords=["rude"]), rules))


def count(number, of, **more):
    return {"count": number, "of": of, **more}


def ignore(what, **more):
    return {"do": "ignore", "what": what, **more}


@pytest.mark.parametrize(
    ("text", "rules", "rows", "expected"),
    [
        ("Skip late notes.", [ignore("late")], [RUDE, RUDE | LATE], (4, "Green")),
        (
            "Skip late notes, unless they show rudeness.",
            [ignore("late", unless="rudeness")],
            [RUDE, RUDE | LATE],
            (8, "Red"),
        ),
        (
            "Ignore late notes older than 90 days.",
            [ignore("late older than 90 days")],
            [OLD, OLD | LATE, RUDE | LATE],
            (8, "Red"),
        ),
        (
            "Only the past three months count.",
            [{"do": "ignore older than", "age": "3 months"}],
            [RUDE, OLD],
            (4, "Green"),
        ),
        ("Take off 1 if late.", [add("late", "1", "subtract")], [RUDE | LATE], (3, "Green")),
        (
            "Notes over a fortnight old count half.",
            [{"do": "weigh older than", "age": "2 weeks", "weight": "half"}],
            [RUDE, OLD],
            (6, "Green"),
        ),
        (
            "The last 7 days count double.",
            [{"do": "weigh newer than", "age": "7 days", "weight": "double"}],
            [RUDE, OLD],
            (12, "Red"),
        ),
        (
            "Late notes count triple.",
            [{"do": "multiply", "what": "late", "weight": "triple"}],
            [RUDE, RUDE | LATE],
            (16, "Red"),
        ),
        ("The score is capped at 9.", [{"do": "cap at", "points": "9"}], [RUDE] * 3, (9, "Red")),
        # It is written before the stricter verdict, and still gives way to it.
        ("Over 3 is Amber.", [verdict("Amber", {"score": "over 3"})], [RUDE] * 2, (8, "Red")),
        (
            "Being late twice in 30 days is always Amber.",
            [verdict("Amber", count("2 or more", "late", in_last="30 days"))],
            [RUDE | LATE | {"AGE_YEARS": 0.05}] * 2,
            (8, "Amber"),
        ),
    ],
)
def test_a_rule_means_what_it_says(text, rules, rows, expected):
    result = judged((text, rules), *REST)
    assert result.errors == []
    output = load(result.seed).evaluate(rows).output
    assert (output["SCORE"], output["VERDICT"]) == expected


LATE_TWICE, THEFT = count("2 or more", "late"), count("1 or more", "theft")


@pytest.mark.parametrize(
    ("text", "rules", "fault"),
    [
        ("Add 2 points for theft.", [], "gave no rule"),
        ("Add 2 points for theft.", [add("theft", "3")], "slots and choices"),
        ("Add 2 points for theft.", [add("fraud", "2")], 'never says "fraud"'),
        ("Any theft is Amber.", [verdict("Amber", count("1 or more", "rudeness"))], "not speak of"),
        ("Deduct 2 points for theft.", [add("theft", "2")], "allow only these rules"),
        (
            "Add 2 for theft, and deduct 1 for help.",
            [add("theft", "2"), add("help", "1")],
            '"add" is wrong',
        ),
        ("Add 2 for theft and 3 for fraud.", [add("theft", "2")], 'its "3"'),
        ("Add 2 for theft unless it is small.", [add("theft", "2")], 'its "unless"'),
        ("Add 2 if they do not pay.", [add("pay", "2")], 'its "not"'),
        ("Skip notes that are not signed.", [ignore("signed")], 'its "not"'),
        (
            "Skip the last 7 days.",
            [{"do": "ignore older than", "age": "7 days"}],
            "only these rules",
        ),
        ("Ignore minor notes from staff.", [ignore("minor"), ignore("staff")], "fewer rules"),
        ("Ignore rudeness from staff.", [ignore("from staff")], 'also speaks of "rudeness"'),
        ("Late twice in 30 days is Amber.", [verdict("Amber", LATE_TWICE)], 'its "30"'),
        ("Late twice in a row is Amber.", [verdict("Amber", LATE_TWICE)], 'say "in a row"'),
        ("Late twice and a theft is Amber.", [verdict("Amber", LATE_TWICE, THEFT)], 'by "and"'),
        (
            "Those with 2 late notes or a theft are Amber.",
            [verdict("Amber", LATE_TWICE, THEFT, needs="all")],
            'by "or"',
        ),
        (
            "Over 9, or late twice with a theft, is Amber.",
            [verdict("Amber", {"score": "over 9"}, LATE_TWICE, THEFT)],
            'by "or" and "with"',
        ),
        (
            "Late twice, in any way, is Amber.",
            [verdict("Amber", LATE_TWICE, count("1 or more", "late"))],
            "only repeats",
        ),
        (
            "With no theft it is Amber.",
            [verdict("Amber", count("1 or more", "no theft"))],
            'the count "none"',
        ),
    ],
)
def test_a_misreading_is_an_error_with_its_line(text, rules, fault):
    result = judged((text, rules), *REST)
    assert (result.seed, list(result.faults)) == ({}, [1])
    assert any(e.message.startswith("Line 2: ") and fault in e.message for e in result.errors)


@pytest.mark.parametrize(
    ("text", "rules", "said"),
    [
        ("Ignore minor notes from staff.", [ignore("minor")], "these words of it: staff."),
        ("People drop litter.", [ignore("people drop litter")], "as leaving documents out."),
        ("Threats should be taken seriously.", [], "may be a rule, but gave none."),
    ],
)
def test_words_that_no_rule_uses_are_warned_of(text, rules, said):
    findings = judged((text, rules), *REST).findings
    [warning] = [finding for finding in findings if finding.code == "words_not_in_seed"]
    assert warning.message.endswith(said)


def test_a_verdict_that_says_so_overrides_those_above_it():
    last = ("Any theft is Amber, whatever the score.", [verdict("Amber", THEFT)])
    assert load(judged(*REST, last).seed).evaluate([RUDE | {"THEFT": True}] * 2).verdict == "Amber"


def test_only_the_agendas_own_verdicts_are_taken_from_the_model():
    agenda = "Pests are rats. We Close a shop that has pests. Warn it if dirty. The rest Pass."
    assert spelled_in(agenda, ["Pests", "Close shop", "warn", "Pass", "Odd"]) == [
        "Close",
        "Warn",
        "Pass",
    ]


def test_what_earns_points_is_not_also_ignored():
    [error] = judged(("Rudeness drives people out.", [ignore("rudeness")]), *REST).errors
    assert error.message.startswith("Line 3: ")


def test_with_no_default_the_seed_says_that_no_verdict_applies():
    assert load(judged(*REST[:2]).seed).evaluate([]).verdict == "No verdict"


def test_a_count_of_all_documents_has_no_keyword_filter():
    few = ("Fewer than 2 notes is Amber.", [verdict("Amber", count("fewer than 2", "notes"))])
    filters = [judged(*said).seed["filter"]["keywords"] for said in (REST, [few, *REST])]
    assert filters == [["rude"], []]


def test_notes_from_someone_and_notes_about_them_are_two_facts():
    said = [
        ("Skip notes from staff.", [ignore("from staff")]),
        ("Notes about staff are worth 2 points.", [add("about staff", "2")]),
    ]
    rows = [{"ABOUT_STAFF": True}, RUDE | {"FROM_STAFF": True}]
    assert load(judged(*said, *REST).seed).evaluate(rows).output["SCORE"] == 2
