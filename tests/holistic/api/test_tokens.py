from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone
from rest_framework.test import APIClient

from holistic.accounts.models import ApiKey, Member
from holistic.api.jobs import prune
from holistic.api.models import IdempotencyRecord
from tests.support.api import Api

pytestmark = pytest.mark.django_db


def phone(api, user_id="ada", **asked):
    issued = api.post(f"/api/user/{user_id}/tokens", asked)
    assert issued.status_code == 201, issued.content
    client = APIClient(headers={"Authorization": f"Bearer {issued.json()['token']}"})
    client.address = f"/api/keys/{issued.json()['id']}"
    return client


def test_a_token_works_until_it_expires_and_is_then_deleted(api, ada):
    with time_machine.travel(timezone.now(), tick=False) as clock:
        short, usual = phone(api, expires_in=60), phone(api)
        clock.shift(timedelta(seconds=59))
        assert short.get("/api/user/me").json()["user_id"] == "ada"
        clock.shift(timedelta(seconds=2))
        assert [each.get("/api/user/me").status_code for each in (short, usual)] == [401, 200]
        assert len(api.get("/api/user/ada/tokens").json()["results"]) == 1
        prune(timezone.now())
    assert ApiKey.objects.count() == 2


def test_me_is_the_keys_member_in_a_path_and_in_a_filter(api, ada):
    api.patch("/api/user/me", {"name": "Someone whose id is me"})
    own = phone(api)
    assert own.patch("/api/user/me", {"name": "Ada L."}).json()["user_id"] == "ada"
    assert api.get("/api/user/me").json()["name"] == "Someone whose id is me"
    assert own.post("/api/user/me/routine/generate").status_code == 202
    api.job("/api/user/ada/routine/generate")
    assert len(own.get("/api/plans?user_id=me").json()["results"]) == 1
    assert Member.objects.count() == 2


def test_a_token_issues_none_and_revokes_only_itself(api, ada):
    first, second = phone(api), phone(api)
    assert first.post("/api/user/me/tokens").status_code == 403
    assert first.delete(second.address).status_code == 404
    assert first.delete(f"/api/keys/{api.key.pk}").status_code == 404
    assert first.delete(first.address).status_code == 204
    assert [each.get("/api/user/me").status_code for each in (first, second)] == [401, 200]
    assert api.delete(second.address).status_code == 204
    assert second.get("/api/user/me").status_code == 401


def test_a_read_only_token_changes_nothing(api):
    assert phone(api, read_only=True).patch("/api/user/me", {"name": "X"}).status_code == 403


def test_revoking_a_key_revokes_its_tokens_alone(api):
    other = Api()
    mine, theirs = phone(api), phone(other)
    assert other.delete(f"/api/keys/{api.key.pk}").status_code == 204
    assert [each.get("/api/user/me").status_code for each in (mine, theirs)] == [401, 200]


def test_a_new_token_can_undo_what_the_last_one_did(api):
    plan = api.job("/api/user/ada/routine/generate")["result"]
    task = plan["time_blocks"][0]["tasks"][0]["id"]
    assert phone(api).patch(f"/api/plan-items/{task}", {"title": "Tea"}).status_code == 200
    assert phone(api).post(f"/api/plans/{plan['analysis_id']}/undo").status_code == 200


def test_a_retry_with_a_new_token_repeats_nothing(api, ada, bob):
    def add(client):
        walk = {"title": "Walk", "task_type": "exercise", "minutes": 20}
        return client.post("/api/user/me/commitments", walk, headers={"Idempotency-Key": "k"})

    with time_machine.travel(timezone.now(), tick=False) as clock:
        first = add(phone(api, expires_in=60))
        clock.shift(timedelta(minutes=5))
        prune(timezone.now())
        again, bobs = add(phone(api)), add(phone(api, "bob"))
    assert (again.status_code, again.json()) == (201, first.json())
    assert (bobs.status_code, ada.commitments.count(), bob.commitments.count()) == (201, 1, 1)
    api.delete("/api/user/ada")
    assert IdempotencyRecord.objects.get().member == bob


def test_admin_lists_tokens_apart_from_keys(api, admin_client):
    phone(api), phone(api)
    lists = [admin_client.get(f"/admin/accounts/apikey/{query}") for query in ("", "?kind=tokens")]
    assert [page.context["cl"].result_count for page in lists] == [1, 2]


def test_only_a_named_origin_may_call_and_only_the_api(api, settings):
    app = {"Origin": "https://app.example.org"}
    preflight = {**app, "Access-Control-Request-Method": "PATCH"}
    allow = "Access-Control-Allow-Origin"
    assert allow not in APIClient().options("/api/user/me", headers=preflight)
    settings.CORS_ALLOWED_ORIGINS = [app["Origin"]]
    asked = APIClient().options("/api/user/me", headers=preflight)
    assert (asked.status_code, asked[allow]) == (200, app["Origin"])
    assert "idempotency-key" in asked["Access-Control-Allow-Headers"]
    refused = APIClient().get("/api/user/me", headers=app)
    assert (refused.status_code, refused[allow]) == (401, app["Origin"])
    assert "etag" in refused["Access-Control-Expose-Headers"]
    assert "Access-Control-Allow-Credentials" not in refused
    assert allow not in api.get("/api/plans", headers={"Origin": "https://else.example.org"})
    assert allow not in api.get("/admin/login/", headers=app)
