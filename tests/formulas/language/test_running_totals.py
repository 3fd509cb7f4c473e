import random
from datetime import date, timedelta

import pytest

from formulas.language import EvaluationError, InvalidRow, Outlook, SeedStop, load
from tests.formulas.language.seeds import POINTS, case, count, expr, scored, seed, total

TODAY = date(2027, 3, 1)
WORN_OUT = {"STRAIN": "Worn out", "VOICE": "Own"}


def after(data, rows, *, unread, **options):
    totals = load(data).tally([None] * (len(rows) + unread), **options)
    for row in rows:
        totals.add(row)
    return totals


@pytest.mark.parametrize(
    ("rows", "unread", "expected"),
    [
        ([WORN_OUT] * 2, 1000, Outlook(True, ["High"])),
        ([WORN_OUT], 1, Outlook(False, ["High", "Raised"])),
        ([None], 1, Outlook(False, ["Raised", "Low"])),
        ([None], 0, Outlook(True, ["Low"])),
    ],
)
def test_outlook(rows, unread, expected):
    assert after(scored(), rows, unread=unread).outlook() == expected


def test_negative_points_delay_the_stop():
    data = scored(f"{POINTS} - CASE WHEN RESTED THEN 3 ELSE 0 END")
    assert after(data, [WORN_OUT] * 3, unread=2).outlook() == Outlook(False, ["High", "Raised"])
    assert after(data, [WORN_OUT] * 3, unread=1).outlook() == Outlook(True, ["High"])


def test_one_document_cannot_add_to_two_sums_that_exclude_each_other():
    data = seed(
        total(2, "A", where={"STRAIN": "Tired"}),
        total(5, "B", where={"STRAIN": "Worn out"}),
        expr("A + B", "SCORE"),
        case("SCORE", ("> 5", "High"), "Low"),
    )
    assert after(data, [], unread=1).outlook() == Outlook(True, ["Low"])


def test_old_documents_can_add_less():
    formula = load(scored(f"{POINTS} * CASE WHEN AGE_YEARS < 1 THEN 1 ELSE 0.25 END"))
    assert formula.tally([date(2020, 1, 1)] * 3, as_of=TODAY).outlook() == Outlook(True, ["Low"])
    assert not formula.tally([TODAY], as_of=TODAY).outlook().decided


def test_a_gap_in_reach_is_no_proof():
    data = seed(count(None, "N"), case("N", ("< 3", "Few")))
    assert after(data, [], unread=2).outlook() == Outlook(True, ["Few"])
    assert after(data, [], unread=3).outlook() == Outlook(False, ["Few"])


def test_a_refused_row_stays_unread():
    totals = after(seed(count(None, "N"), total("NIGHTS")), [], unread=1)
    with pytest.raises(InvalidRow):
        totals.add({"NIGHTS": "some"})
    with pytest.raises(EvaluationError):
        totals.add({})
    assert (totals.unread, totals.result().values) == (1, {"N": 0, "X": 0})


def test_the_seeds_own_stopping_rule():
    strategy = {
        "stopping_condition": "namespace.get('SCORE', 0) >= 5 or len(extractions) > remaining",
        "early_verdict_expr": "'high' if score >= 5 else None",
    }
    data = scored(search_strategy=strategy)
    assert after(data, [{}], unread=3).seed_stop() is None
    assert after(data, [{}, {}], unread=1).seed_stop() == SeedStop(None)
    assert after(data, [WORN_OUT], unread=3).seed_stop() == SeedStop("High")
    assert after(scored(), [WORN_OUT], unread=3).seed_stop() is None


def test_priority_and_embeddings():
    strategy = {
        "priority_expr": "len(keyword_hits) * 2 + (1.0 if is_recent else 0.5) + embedding_sim",
        "use_embeddings_when": "len(keyword_matched) < total_reviews / 10",
    }
    formula, plain = load(scored(search_strategy=strategy)), load(scored())
    signs = {"keyword_hits": ["a", "b"], "priority_hits": ["a"], "is_recent": False}
    assert formula.priority(**signs, embedding_sim=0.25) == 4.75
    assert plain.priority(**signs, embedding_sim=0.25) == 12.25
    assert formula.wants_embeddings(keyword_matched=4, total_reviews=50)
    assert not formula.wants_embeddings(keyword_matched=5, total_reviews=50)
    assert plain.wants_embeddings(keyword_matched=50, total_reviews=50)


def random_seed(rng):
    def points():
        return rng.choice([-5, -2, -0.5, 0, 1, 2, 5])

    def where():
        return rng.choice(
            [
                None,
                {"VOICE": "Own"},
                {"STRAIN": ["Tired", "Worn out"]},
                "NOT RESTED AND STRAIN <> 'None'",
                "AGE_YEARS <= 2 or NIGHTS > 2",
                "REVIEW_DATE > '2025-03-01'",
            ]
        )

    def term():
        base = rng.choice(
            [
                f"({points()} if STRAIN == 'Tired' else {points()} if RESTED else 0)",
                f"max(-1, min(coalesce(NIGHTS, 0), 2)) * {points()}",
                f"(coalesce(RESTED, false) * {points()} + BONUS)",
            ]
        )
        weights = ["1", "(1 if AGE_YEARS < 2 else 0.25)", "max(0, 1 - AGE_YEARS / 3)"]
        weights += ["1 / (1 + AGE_YEARS)"]
        return f"{base} * {'(N > 1)' if rng.random() < 0.05 else rng.choice(weights)}"

    scores = ["A + B", "A - 2 * B + BONUS", "min(A, 4) + abs(B)", "A * B", "round(A / 2) - N"]
    scores += ["(A + B) / max(N, 1)", "A / N", "A + (0 if N >= 3 else B)", "A // 2 + B ** 2"]
    low, high = sorted(rng.sample(range(-6, 10), 2))
    verdicts = [
        case("SCORE", (f">= {high}", "High"), (f"<= {low}", "Low"), "Middle"),
        case("SCORE", (f"> {low} and < {high}", "Middle"), (f"!= {high}", "Outside")),
        case(None, ("N >= 3 or M >= 2 and N > M", "High"), (f"M = 1 AND A > {low}", "Low"), "None"),
    ]
    return seed(
        {"name": "BONUS", "op": "lookup", "source": "context.job", "table": {"nurse": points()}},
        count(where(), "N"),
        count(where(), "M"),
        total(term(), "A", where=where()),
        total(term(), "B", where=where()),
        expr(rng.choice(scores), "SCORE"),
        rng.choice(verdicts),
    )


def random_document(rng):
    row = {
        "STRAIN": rng.choice(["None", "Tired", "Worn out", None]),
        "VOICE": rng.choice(["Own", "Own", "Hearsay", None]),
        "RESTED": rng.choice([True, False, None]),
        "NIGHTS": rng.choice([-3, 0, 1, 5, None]),
    }
    day = TODAY - timedelta(days=rng.choice([0, 100, 729, 730, 731, 1500]))
    return (row if rng.random() < 0.85 else None), day


def test_a_proven_stop_gives_the_verdict_of_reading_everything():
    rng = random.Random(3)
    subjects = early_stops = 0
    for _ in range(80):
        data = random_seed(rng)
        formula = load(data)
        for _ in range(6):
            options = {"context": {"job": rng.choice(["nurse", "baker"])}, "as_of": TODAY}
            documents = [random_document(rng) for _ in range(rng.randint(1, 9))]
            rows = [row | {"REVIEW_DATE": day} for row, day in documents if row is not None]
            try:
                whole = formula.evaluate(rows, **options)
            except EvaluationError:
                whole = None
            totals = formula.tally([day for _, day in documents], **options)
            stopped = False
            for row, day in documents:
                outlook = totals.outlook()
                assert whole is None or whole.verdict in outlook.verdicts, (data, documents)
                if outlook.decided:
                    assert whole is not None, (data, documents)
                    assert outlook.verdicts == [whole.verdict] == [totals.result().verdict]
                    stopped = True
                totals.add(row, day)
            assert whole is None or totals.result() == whole
            subjects += 1
            early_stops += stopped
    # Bounds that never stopped would pass everything above.
    assert early_stops > subjects / 4
