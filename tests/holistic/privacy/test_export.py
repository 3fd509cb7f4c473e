import json
from base64 import b64decode

from django.utils import timezone

from holistic.privacy.declarations import all_personal_data
from memory.models import Message
from tests.support.api import Api
from tests.support.lives import PNG, live_fully


def download(api, user):
    response = api.get(f"/api/user/{user}/export")
    assert (response.status_code, response["Content-Type"]) == (200, "application/json")
    return response.getvalue().decode()


def test_a_members_own_key_gets_all_of_theirs_and_nothing_else(zed, model):
    live_fully(model, "otherperson")
    own = Api(member=zed, read_only=True)
    address = Api().post(
        f"/api/user/{zed.user_id}/calendar/feed", headers={"Idempotency-Key": "feed"}
    )

    text = download(own, zed.user_id)

    export = json.loads(text)
    assert (export["user_id"], export["name"]) == ("id-zqmarker", "Name zqmarker")
    for table in all_personal_data():
        # A new holding needs rows in tests/support/lives.py, which the erasure tests use too.
        assert len(export[table.name]) == table.rows(zed).count() > 0, table.name
    written = ["old tea", "new tea", "hum", "arc", "met", "to-do", "wish", "check-in", "chat"]
    assert [each for each in written if f"{each} zqmarker" not in text] == []
    assert b64decode(export["attachments"][0]["content"]) == PNG + b"zqmarker"
    assert b64decode(export["upload_parts"][0]["data"]) == b"upload,zqmarker\n1,2\n"
    assert export["assessments"][0]["seed_name"] == "Burnout risk"
    assert [entry["about"] for entry in export["admin_log"]][:2] == [zed.name, "A for zqmarkerx"]
    zed.calendar_feed.refresh_from_db()
    private = ["otherperson", own.key.digest, zed.calendar_feed.digest, address.json()["url"]]
    assert [each for each in private if each in text] == []


def test_rows_keep_their_order_and_their_script_across_batches(api, ada):
    now = timezone.now()
    texts = [f'“{n}” 疲れた "\\' for n in range(450)]
    Message.objects.bulk_create(
        Message(member=ada, role="user", text=t, sent_at=now) for t in texts
    )

    text = download(api, "ada")

    assert "疲れた" in text
    assert [row["text"] for row in json.loads(text)["messages"]] == texts
    assert json.loads(text)["plans"] == []


def test_a_stranger_and_an_unknown_member_are_not_found(api, ada, bob):
    assert Api(member=bob).get("/api/user/ada/export").status_code == 404
    assert api.get("/api/user/nobody/export").status_code == 404
