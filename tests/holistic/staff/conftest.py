import pytest
from django.core.cache import cache


@pytest.fixture(autouse=True)
def _fresh(monkeypatch):
    monkeypatch.setenv("HOLISTIC_EMBEDDINGS", "off")
    cache.clear()
