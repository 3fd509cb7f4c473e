import json
from dataclasses import replace
from hashlib import sha256

import pytest
from django.apps import apps

from routines.catalog.activities import CatalogActivity
from routines.catalog.archetypes import retag_archetype
from routines.catalog.queries import active_activities
from routines.catalog.shipped import activities_v1, activities_v2, load_activities_v1
from routines.constraints.queries import active_groups
from routines.constraints.shipped import load_term_groups_v1, term_groups_v1
from routines.models import Activity, TermGroup
from tests.support.catalogue import store_shipped


@pytest.fixture
def shipped(db):
    store_shipped()
    load_term_groups_v1(apps)


def test_what_migrations_load_never_changes():
    digest = sha256(json.dumps([activities_v1(), term_groups_v1()]).encode()).hexdigest()
    assert digest[:16] == "d0758a91930c4456"


def test_every_shipped_activity_is_valid_and_reads_back(shipped):
    for activity in Activity.objects.all():
        activity.clean_fields()
    assert {replace(each, tags=()) for each in active_activities()} == {
        CatalogActivity(**row) for row in activities_v2()
    }


def test_loading_again_keeps_staff_edits(shipped):
    Activity.objects.update(is_active=False)
    TermGroup.objects.update(is_active=False)
    load_activities_v1(apps)
    load_term_groups_v1(apps)
    assert (active_activities(), active_groups()) == ([], [])


def test_activities_follow_a_renamed_archetype(shipped):
    retag_archetype(old="Peak Performer", new="Athlete")
    assert Activity.objects.get(slug="interval-run").archetypes == [
        "Athlete",
        "Transformation Seeker",
    ]


def test_staff_edit_a_term_group_as_plain_text(admin_client):
    form = {"name": "Nightshades", "terms": "Tomato, aubergine", "is_active": "on"}
    admin_client.post("/admin/routines/termgroup/add/", form)
    group = TermGroup.objects.get(name="Nightshades")
    [active] = [each for each in active_groups() if each.name == group.name]
    assert active.terms == ("tomato", "aubergine")
    page = admin_client.get(f"/admin/routines/termgroup/{group.pk}/change/").text
    assert "tomato, aubergine</textarea>" in page
    assert "not medical advice" in page
    again = admin_client.post("/admin/routines/termgroup/add/", form | {"name": "nightshades"})
    assert "already exists" in again.text
