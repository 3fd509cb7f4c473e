"""What staff wrote in term groups moves into the table of terms."""

from importlib import import_module
from pathlib import Path

from routines import migrations
from routines.constraints.member_limits import MemberLimits
from routines.constraints.queries import as_term
from routines.constraints.reading import read_constraint
from routines.constraints.shipped import term_groups_v1, terms_v1
from routines.constraints.standing import Standing
from routines.constraints.table import Table
from routines.plans.state import TaskState

[PATH] = Path(migrations.__file__).parent.glob("*_limits_of_constraints.py")
terms_with = import_module(f"routines.migrations.{PATH.stem}").terms_with
EMPTY = {"named_by": (), "terms": (), "exceptions": (), "tags": (), "is_active": True}


def test_groups_that_nobody_edited_change_nothing():
    assert terms_with([EMPTY | group for group in term_groups_v1()]) == terms_v1()


def test_what_staff_added_still_binds_and_what_they_loosened_is_noted():
    groups = {group["name"]: EMPTY | group for group in term_groups_v1()}
    groups["Dairy"]["terms"] += ("kulfi",)
    groups["Dairy"]["exceptions"] += ("ghee",)
    groups["Knee"]["terms"] += ("capoeira",)
    groups["Knee"]["named_by"] += ("ginocchio",)
    groups["a"] = EMPTY | {"name": "Birch", "named_by": ["birke"], "terms": ["apples", "medlar"]}
    groups["b"] = EMPTY | {"name": "Screens", "terms": ["television"]}
    rows = terms_with(list(groups.values()))
    table = Table(as_term({"needs_review": False} | row) for row in rows)

    def judge(value, title):
        standing = Standing(1, "constraint", value, read_constraint("constraint", value, table))
        breaches = MemberLimits((standing.constraint,), table).breaches(TaskState(title=title))
        return standing.constraint.status, [each.term for each in breaches]

    assert judge("vegan", "Kulfi") == ("understood", ["kulfi"])
    assert judge("ginocchio", "Capoeira") == ("understood", ["capoeira"])
    assert judge("Birke", "Medlar jelly") == ("understood", ["medlar"])
    assert judge("Birke", "An apple") == ("understood", ["apple"])
    assert judge("no screens", "Television") == ("needs_review", ["television"])
    notes = [row["note"] for row in rows if "note" in row]
    assert notes == ["The term group “Dairy” allowed: ghee.\n"]
