"""What the second version of the catalogue does with an installation's rows."""

import json

import pytest

from routines.catalog.activities import CatalogActivity
from routines.catalog.shipped import activities_v1, upgraded_to_v2
from tests.support.catalogue import SHIPPED

# What the new columns hold before the rows are upgraded.
EMPTY = {"ingredients": None, "strains": None, "grows_to": None, "is_demanding": False}


def stored():
    return {row["slug"]: row | EMPTY for row in json.loads(json.dumps(activities_v1()))}


def upgrade(rows):
    return {row["slug"]: row for row in upgraded_to_v2(list(rows.values()))}


def upgrade_edited(slug, **edits):
    rows = stored()
    rows[slug] |= edits
    return upgrade(rows)[slug]


def test_an_untouched_installation_ends_with_the_shipped_rows():
    rows = upgrade(stored()).values()
    untagged = ({name: row[name] for name in row.keys() - {"tags"}} for row in rows)
    assert {CatalogActivity(**row) for row in untagged} == set(SHIPPED)


def test_a_row_is_completed_around_staffs_settings():
    row = upgrade_edited(
        "easy-run", minutes=60, effort="hard", is_active=False, archetypes=["Mine"]
    )
    assert (row["minutes"], row["effort"], row["is_active"]) == (60, "hard", False)
    assert (row["archetypes"], row["grows_to"]) == (["Mine"], None)
    assert "impact" in row["strains"]


@pytest.mark.parametrize(
    "edit",
    [{"title": "Satay bowl"}, {"description": "Add peanuts."}, {"tags": ["meat", "peanut"]}],
)
def test_a_reworded_row_keeps_its_words_and_has_unknown_contents(edit):
    before = stored()["chicken-lunch"] | edit
    row = upgrade_edited("chicken-lunch", **edit)
    assert (row["title"], row["description"]) == (before["title"], before["description"])
    assert (row["ingredients"], row["strains"], row["topics"]) == (None, None, before["tags"])


def test_staffs_own_row_is_unknown_even_with_the_slug_of_a_new_one():
    rows = stored()
    rows["hike"] = rows["interval-run"] | {"slug": "hike", "title": "Fell race"}
    row = upgrade(rows)["hike"]
    assert (row["title"], row["effort"], row["strains"]) == ("Fell race", "hard", None)


def test_a_deleted_row_does_not_come_back():
    rows = stored()
    del rows["interval-run"]
    assert upgrade(rows).keys() == {each.slug for each in SHIPPED} - {"interval-run"}


def test_hard_desk_work_becomes_demanding_and_is_no_exercise():
    row = upgrade_edited("deep-work", title="Thesis")
    assert (row["effort"], row["is_demanding"]) == ("none", True)
