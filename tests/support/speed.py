"""Set-up that would otherwise be repeated for each test. None of it changes what a test sees."""

import gc
import ssl
from functools import cache

import pytest


def pytest_configure():
    gc.set_threshold(50_000)


def pytest_collection_finish():
    # The collector would walk every imported module and collected test, again and again.
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def _shared_set_up():
    with pytest.MonkeyPatch.context() as patch:
        # Each scripted model gets a new client, which would load the system's certificates.
        patch.setattr(ssl, "create_default_context", cache(ssl.create_default_context))
        yield
