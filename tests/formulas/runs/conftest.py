import pytest

from tests.formulas.judging import reader


@pytest.fixture
def model(model, db, settings):
    """The scripted reader, one call at a time, so that counts of calls are exact."""
    model.default = reader
    settings.HOLISTIC_LLM_CONCURRENCY = 1
    return model
