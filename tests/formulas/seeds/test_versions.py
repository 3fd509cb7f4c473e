"""Storing versions: the check comes before the lock, and still holds when the lock is taken."""

import pytest
from django.db import connection

from formulas.language import InvalidSeed
from formulas.runs.keyword_suggestions import accept_keywords, check_keywords
from formulas.seeds import versions
from formulas.seeds.publishing import publish
from formulas.seeds.versions import check_version, revise_seed, store_version
from holistic.accounts.actors import SYSTEM
from holistic.errors import NotFound
from tests.formulas.judging import SEED, add_version, seed_with, version_of

AGENDA = """# Injury risk
## Scoring
- Mild: 1 point
- Severe: 10 points
## Verdicts
- High Risk if total score >= 10
- Low Risk otherwise
"""
DOUBLED = seed_with(points="CASE SEVERITY WHEN 'Severe' THEN 20 ELSE 2 END")


def test_no_check_runs_inside_the_writes_transaction(api, monkeypatch):
    outside, depths, check = len(connection.atomic_blocks), [], versions.findings_of

    def watched(formula, agenda):
        depths.append(len(connection.atomic_blocks) - outside)
        return check(formula, agenda)

    monkeypatch.setattr(versions, "findings_of", watched)
    seed = version_of().seed
    revise_seed(actor=SYSTEM, seed=seed, name="Renamed", definition=SEED, agenda=AGENDA)
    publish(actor=SYSTEM, version=accept_keywords(actor=SYSTEM, seed=seed, keywords=["sore"]))
    statuses = [
        api.post("/api/seeds", {"seed": SEED, "agenda": AGENDA}).status_code,
        api.post(f"/api/seeds/{seed.pk}/versions", {"seed": SEED}).status_code,
        api.post(f"/api/seeds/{seed.pk}/versions", {"seed": DOUBLED}).status_code,
        api.post(f"/api/seeds/{seed.pk}/keywords", {"keywords": ["hurt"]}).status_code,
        api.job("/api/seeds/compile", {"agenda": AGENDA})["status"],
    ]
    assert statuses == [201, 201, 400, 201, "succeeded"]
    assert depths == [0] * 8


def test_accepted_keywords_are_replayed_though_they_are_no_longer_new(api):
    path, key = f"/api/seeds/{version_of().seed_id}/keywords", {"Idempotency-Key": "once"}
    answers = [api.post(path, {"keywords": ["sore"]}, headers=key) for _ in range(2)]
    assert [(each.status_code, each.json()["version"]) for each in answers] == [(201, 2)] * 2


def test_a_version_is_held_to_an_agenda_that_got_in_first(db):
    seed = version_of().seed
    checked = check_version(DOUBLED, seed=seed)
    add_version(actor=SYSTEM, seed=seed, definition=SEED, agenda=AGENDA)
    with pytest.raises(InvalidSeed) as refusal:
        store_version(actor=SYSTEM, checked=checked)
    assert refusal.value.findings[0].code == "wrong_points"


def test_keywords_are_added_to_a_version_that_got_in_first(db):
    seed = version_of().seed
    checked = check_keywords(seed, ["sore"])
    add_version(actor=SYSTEM, seed=seed, definition=DOUBLED)
    version = store_version(actor=SYSTEM, checked=checked)
    expected = DOUBLED | {"filter": {"keywords": ["pain", "ache", "sore"]}}
    assert (version.number, version.definition) == (3, expected)


def test_a_seed_that_is_deleted_during_the_check_gets_no_version(db):
    seed = version_of().seed
    checked = check_version(SEED, seed=seed)
    seed.delete()
    with pytest.raises(NotFound):
        store_version(actor=SYSTEM, checked=checked)
