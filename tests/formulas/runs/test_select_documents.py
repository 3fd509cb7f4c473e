import numpy as np
import pytest

from formulas.models import Document
from holistic.errors import Invalid
from holistic.llm import embeddings
from tests.formulas.judging import asked, dataset_of, outcomes, run_of, seed_with

NOTES = [("ada", "Some pain."), ("ada", "Severe twinge."), ("ada", "Bought socks.")]
DATED = ("subject", "text", "date")


@pytest.fixture
def embedded(monkeypatch):
    """Stands in for the embedding model: notes about socks point away from the rest."""
    texts = []

    def embed(batch):
        texts.extend(batch)
        return np.eye(embeddings.DIMENSIONS, dtype=np.float32)[[int("socks" in t) for t in batch]]

    monkeypatch.setattr(embeddings, "embed", embed)
    monkeypatch.setattr(embeddings, "unavailable", lambda: None)
    return texts


def order_read(model, texts):
    return [next(text for text in texts if text in asked(seen)) for seen in model.requests]


def test_no_keywords_or_no_filter_passes_everything(db):
    notes = dataset_of(*NOTES)
    assert run_of(notes).verdicts.get().filtered_out == 2
    for run in (run_of(notes, seed_with(filter={"keywords": []})), run_of(notes, use_filter=False)):
        assert run.verdicts.get().filtered_out == 0


@pytest.mark.parametrize(
    ("strategy", "first"),
    [
        ({"priority_keywords": ["knee"]}, "Knees in pain, socks on."),
        ({"priority_expr": "len(keyword_hits)"}, "Aches and pains, socks on."),
        ({"priority_expr": "1 if is_recent else 0"}, "New pain, socks on."),
        ({"priority_expr": "embedding_sim"}, "Just pain."),
    ],
)
def test_the_search_strategy_sets_the_order(model, embedded, strategy, first):
    old = ["Old pain, socks on.", "Knees in pain, socks on.", "Aches and pains, socks on."]
    rows = [("ada", text, "2020-01-01") for text in (*old, "Just pain.")]
    notes = dataset_of(*rows, ("ada", "New pain, socks on.", "2026-05-01"), header=DATED)
    run_of(notes, seed_with(search_strategy=strategy), early_stop="off", max_calls=1)
    assert order_read(model, Document.objects.values_list("text", flat=True)) == [first]


def test_ages_come_from_each_documents_date(model):
    seed = seed_with(points="10 if AGE_YEARS < 2 else 2.5")
    rows = [("new", "Mild pain.", "2024-06-02"), ("old", "Mild pain.", "2024-06-01")]
    run = run_of(dataset_of(*rows, header=DATED), seed)
    assert outcomes(run) == {"new": "High Risk", "old": "Low Risk"}
    with pytest.raises(Invalid, match="row 3 has none"):
        run_of(dataset_of(rows[0], ("old", "Mild pain.", ""), header=DATED), seed)


def test_other_columns_are_the_subjects_attributes(model):
    seed = seed_with()
    table = {"source": "context.main_sport", "table": {"rugby": 10}, "default": 0}
    seed["compute"][0] = {"name": "SCORE", "op": "lookup", **table}
    rows = [("ada", "a", "Golf"), ("ada", "b", "Rugby"), ("ada", "c", ""), ("bob", "d", "Golf")]
    run = run_of(dataset_of(*rows, header=("subject", "text", "Main sport")), seed)
    assert outcomes(run) == {"ada": "High Risk", "bob": "Low Risk"}
    assert "main_sport varies within 1 subject(s), such as that of row 3" in run.warnings[0]
