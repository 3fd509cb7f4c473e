import functools

import pytest

from holistic.llm import embeddings


@pytest.fixture(autouse=True)
def _turned_on(monkeypatch):
    monkeypatch.delenv("HOLISTIC_EMBEDDINGS", raising=False)


def test_a_model_that_cannot_load_is_tried_once(monkeypatch):
    tries = []

    def fail():
        tries.append(1)
        raise OSError("No route to the hub")

    monkeypatch.setattr(embeddings, "_load", fail)
    monkeypatch.setattr(
        embeddings, "_load_once", functools.cache(embeddings._load_once.__wrapped__)
    )
    assert (embeddings.embed(["a"]), embeddings.embed(["b"])) == (None, None)
    assert "could not be loaded" in embeddings.unavailable()
    assert tries == [1]


def test_the_real_model_sees_meaning_whatever_the_batch():
    if reason := embeddings.unavailable():
        pytest.skip(reason)
    dog, puppy, tax = embeddings.embed(["I walk my dog", "Our puppy barks", "A tax return is due"])
    assert dog @ puppy > 0.2 > dog @ tax
    assert dog @ dog == pytest.approx(1, abs=1e-5)
    assert (embeddings.embed(["I walk my dog"])[0] == dog).all()
