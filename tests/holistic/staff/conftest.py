import pytest
from django.core.cache import cache
from django.test import Client

from tests.support.admin_pages import staff


@pytest.fixture(autouse=True)
def _fresh(monkeypatch):
    monkeypatch.setenv("HOLISTIC_EMBEDDINGS", "off")
    cache.clear()


@pytest.fixture
def signed_in(db):
    """`signed_in("Coach")` is a client, whose `user` is named "coach"."""

    def sign_in(role):
        client = Client()
        client.user = staff(role)
        client.force_login(client.user)
        return client

    return sign_in
