import os

import pytest
from hypothesis import settings as hypothesis_settings

from benchmarks.harness.scripted_model import ScriptedModel
from holistic.accounts.models import Member
from holistic.jobs import heartbeat
from holistic.llm import formats, gateway, multilingual, retries
from tests.support.api import Api
from tests.support.database import django_db_keepdb, django_db_setup  # noqa: F401

pytest_plugins = ["tests.support.browser", "tests.support.site", "tests.support.speed"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a server or a browser."""
    return os.cpu_count() + 1


def pytest_itemcollected(item):
    if item.get_closest_marker("django_db") or {"db", "transactional_db"} & {*item.fixturenames}:
        item.add_marker("database")


@pytest.fixture(autouse=True)
def _no_real_provider(request, settings, monkeypatch):
    """Only a `live` test may reach the model that the environment names."""
    if not request.node.get_closest_marker("live"):
        monkeypatch.setattr(retries, "BACKOFF_SECONDS", 0)
        settings.HOLISTIC_LLM_MODEL = settings.HOLISTIC_PLAN_MODEL = ""
        settings.HOLISTIC_CHAT_MODEL = settings.HOLISTIC_JUDGE_MODEL = ""
        settings.HOLISTIC_TRANSCRIPTION_MODEL = settings.HOLISTIC_IMAGE_MODEL = ""
        settings.OPENAI_API_KEY = "sk-made-up-provider-key"


@pytest.fixture(autouse=True)
def _no_heartbeat(monkeypatch):
    """Its thread can't see a job inside a test's transaction, and would call a slow one lost."""
    monkeypatch.setattr(heartbeat, "BEAT_SECONDS", 3600)


@pytest.fixture(autouse=True)
def _screen_by_phrases(request, monkeypatch):
    """The screen's models are slow to load, so only a test marked `screen_models` has them."""
    if not request.node.get_closest_marker("screen_models"):
        monkeypatch.setattr(multilingual, "encoders", lambda: None)


@pytest.fixture
def model(settings):
    """A scripted provider, set as the product's model, on Chat Completions."""
    with ScriptedModel() as scripted:
        settings.HOLISTIC_LLM_MODEL = "scripted"
        settings.OPENAI_BASE_URL = scripted.url
        settings.HOLISTIC_LLM_API, settings.HOLISTIC_LLM_TOOLS = "chat", "native"
        yield scripted
    formats.learnt.clear()
    gateway.remedies_needed.clear()


@pytest.fixture(params=["chat", "responses"])
def each_wire(request, model, settings):
    """`model`, once on each wire format."""
    settings.HOLISTIC_LLM_API = request.param
    return model


@pytest.fixture
def schema_mode(model, settings):
    settings.HOLISTIC_LLM_TOOLS = "schema"


@pytest.fixture
def api(db):
    return Api()


@pytest.fixture
def ada(db):
    return Member.objects.create(user_id="ada", name="Ada", timezone="Europe/Paris")


@pytest.fixture
def bob(db):
    return Member.objects.create(user_id="bob", name="Bob", timezone="America/New_York")


@pytest.fixture
def no_embeddings(monkeypatch):
    """Search by words alone, for tests that are not about meaning."""
    monkeypatch.setenv("HOLISTIC_EMBEDDINGS", "off")
