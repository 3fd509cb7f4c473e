import pytest


@pytest.fixture
def no_embeddings(monkeypatch):
    """Recall by words alone, for tests that are not about ranking."""
    monkeypatch.setenv("HOLISTIC_EMBEDDINGS", "off")
