"""Revisions that 0.1.0 stored whole, with facts' words in them and only a name for an author."""

import json
from copy import deepcopy

from django.utils import timezone
from rest_framework.test import APIClient

from memory.facts.editing import forget_fact
from memory.models import Fact
from routines.models import Plan, PlanRevision, TimeBlock
from tests.releases import snapshots
from tests.releases.test_upgrade import empty_database, migrate  # noqa: F401

WARNING = 'Dropped "Satay": it breaks the constraint “allergy: peanuts” (satay).'


def test_they_open_whole_can_be_undone_and_forget(empty_database):  # noqa: F811
    release = snapshots.read(snapshots.FOLDER / "0.1.0.json.gz")
    rows = release["rows"]
    first, second, *others = rows["routines_planrevision"]
    first["snapshot"] |= {"warnings": [WARNING, "Other."], "raw_reply": "No peanuts."}
    key, twin = rows["accounts_apikey"]
    second["author"] = f"API key {key['name']}"
    # A staff user who is called what the other key's revisions are signed with.
    others[0]["author"] = rows["accounts_user"][0]["username"] = f"API key {twin['name']}"
    stored = {row["id"]: deepcopy(row["snapshot"]) for row in rows["routines_planrevision"]}
    snapshots.replace_rows(migrate([tuple(node) for node in release["migrations"]]), rows)
    migrate()

    client = APIClient(headers={"X-API-Key": release["key"]})
    exported = [
        row
        for user_id in set(Plan.objects.values_list("member__user_id", flat=True))
        for row in json.loads(client.get(f"/api/user/{user_id}/export").getvalue())[
            "plan_revisions"
        ]
    ]
    assert {row["id"]: row["snapshot"] for row in exported} == stored
    assert {frozenset(row) for row in exported} == {frozenset(first)}

    assert PlanRevision.objects.get(pk=others[0]["id"]).author_identity == ""
    assert client.post(f"/api/plans/{first['plan_id']}/undo").json()["undone"]["revision"] == 2

    forget_fact(fact=Fact.objects.get(value="peanuts"), now=timezone.now())
    left = str([list(table.objects.values()) for table in (Plan, TimeBlock, PlanRevision)])
    assert not any(words in left for words in ("allergy: peanuts", "No peanuts", "Satay"))
    plan = client.get(f"/api/plans/{first['plan_id']}/revisions/1").json()["plan"]
    assert plan["warnings"] == ["Other."]
