import pytest

from tests.support.lives import live_fully


@pytest.fixture(autouse=True)
def _words_only(monkeypatch):
    monkeypatch.setenv("HOLISTIC_EMBEDDINGS", "off")


@pytest.fixture
def zed(db, model):
    """A member who has used every feature. Their marker is "zqmarker"."""
    return live_fully(model, "zqmarker")
