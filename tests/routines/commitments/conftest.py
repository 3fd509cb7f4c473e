import pytest

from routines.profiles import refit


@pytest.fixture
def refits(monkeypatch):
    """The reasons of the refits that were asked for, in place of the refits themselves."""
    reasons = []
    monkeypatch.setattr(refit, "_listeners", [lambda member, reason: reasons.append(reason)])
    return reasons
