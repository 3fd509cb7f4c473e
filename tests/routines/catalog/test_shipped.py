import json
from hashlib import sha256

from routines.catalog.archetypes import retag_archetype
from routines.catalog.queries import active_activities
from routines.catalog.shipped import activities_v1, activities_v2
from routines.constraints.shipped import term_groups_v1, terms_v1
from routines.models import Activity
from tests.support.catalogue import SHIPPED


def test_what_migrations_load_never_changes():
    digest = sha256(json.dumps([activities_v1(), term_groups_v1()]).encode()).hexdigest()
    assert digest[:16] == "d0758a91930c4456"
    assert sha256(json.dumps(terms_v1()).encode()).hexdigest()[:16] == "1161dbb047868e59"
    assert sha256(json.dumps(activities_v2()).encode()).hexdigest()[:16] == "19e4ee1fb1c3895a"


def test_every_shipped_activity_is_valid_and_reads_back(db):
    for activity in Activity.objects.all():
        activity.clean_fields()
    assert set(active_activities()) == set(SHIPPED)


def test_activities_follow_a_renamed_archetype(db):
    retag_archetype(old="Peak Performer", new="Athlete")
    assert Activity.objects.get(slug="interval-run").archetypes == [
        "Athlete",
        "Transformation Seeker",
    ]
