import numpy as np

from formulas.runs.keyword_suggestions import suggest_keywords
from holistic.llm import embeddings
from tests.formulas.judging import dataset_of, seed_with, version_of

HINTED = seed_with(expansion_hints={"domain": "amateur running", "expand_on": ["severity"]})


def test_the_model_suggests_from_the_hints_and_staff_accept(model, api):
    version, notes = version_of(HINTED), dataset_of(("ada", "Limping."), ("ada", "Limp, in pain."))
    model.script({"keywords": ["limp", "Limps", "pains", "knee pain", "sprain", " "]})
    path = f"/api/seeds/{version.seed_id}/keywords"

    assert api.job(f"{path}/suggest", {"dataset": notes.pk})["result"]["keywords"] == [
        {"keyword": "limp", "documents": 1},
        {"keyword": "sprain", "documents": 0},
    ]
    prompt = model.requests[0].prompt
    assert ["amateur running" in prompt, "Had to stop" in prompt] == [True, True]
    assert "physiotherapist" not in prompt

    added = api.post(path, {"keywords": ["limp"]}).json()
    assert (added["version"], added["seed"]["filter"]["keywords"]) == (2, ["pain", "ache", "limp"])
    assert [each.keyword for each in version.seed.suggestions.all()] == ["sprain"]
    assert api.post(path, {"keywords": ["limping"]}).status_code == 400


def test_with_no_model_the_missed_documents_closest_words_are_suggested(db, monkeypatch):
    def embed(texts):
        close = [text in ("pain", "ache", "twinge") or " " in text for text in texts]
        return np.eye(2, dtype=np.float32)[list(map(int, close))]

    monkeypatch.setattr(embeddings, "embed", embed)
    monkeypatch.setattr(embeddings, "unavailable", lambda: None)
    found = suggest_keywords(version_of(HINTED), dataset_of(("ada", "A twinge after lunch.")))
    assert [(each.keyword, each.documents) for each in found] == [("twinge", 1)]
