"""Members with limits still get a varied week."""

from collections import Counter
from dataclasses import replace

import pytest

from routines.common.choices import Effort
from routines.constraints.limits import STRAINS, Limits
from routines.constraints.member_limits import Constraint, MemberLimits
from tests.support.catalogue import SHIPPED
from tests.support.terms import TABLE, limits_of

ALLERGIES = ["nut allergy", "dairy allergy", "egg allergy"]
DIETS = ["vegan", "coeliac", "halal", "low-FODMAP", "pregnant"]
WEEK_OF_FOOD = Counter(breakfast=7, lunch=7, dinner=7, snack=5)


def allowed(*constraints):
    limits = limits_of(*constraints)
    assert limits.limits
    assert not limits.warnings
    return [each for each in SHIPPED if limits.allows(each)]


def roles(activities):
    """Of those that need no equipment and no day off."""
    return Counter(e.role for e in activities if "special" not in e.topics and e.days != "off")


def limited_to(**limits):
    check = MemberLimits((Constraint("", "", limits=Limits(**limits)),), TABLE)
    return [each for each in SHIPPED if check.allows(each)]


@pytest.mark.parametrize(
    "constraints",
    [
        *([diet] for diet in DIETS),
        *([diet, *ALLERGIES] for diet in DIETS),
        [*DIETS, *ALLERGIES],
        ["vegan", "coeliac", "soy allergy"],
    ],
    ids=", ".join,
)
def test_a_week_of_different_meals_from_several_cuisines_and_some_that_pack(constraints):
    dishes = [each for each in allowed(*constraints) if each.task_type == "nutrition"]
    assert not WEEK_OF_FOOD - roles(dishes)
    packed = roles(each for each in dishes if each.is_portable)
    assert min(packed[role] for role in WEEK_OF_FOOD) >= 3
    assert len({topic for each in dishes for topic in each.topics}) >= 10


@pytest.mark.parametrize("words", ["kosher", "keto", "paleo", "nightshades", "legumes"])
def test_other_diets_get_a_week_of_different_meals(words):
    assert not WEEK_OF_FOOD - roles(allowed(words))


@pytest.mark.parametrize(
    "constraints",
    [["wheelchair"], ["pregnant"], ["wheelchair", "pregnant"], ["bad knee"], ["back pain"]],
    ids=", ".join,
)
def test_a_week_of_different_exercise(constraints):
    assert not Counter(workout=7, mobility=3, stroll=3) - roles(allowed(*constraints))


def test_light_exercise_alone_fills_a_week():
    gentle = limited_to(max_effort=Effort.LIGHT)
    assert not Counter(workout=7, mobility=3, stroll=3) - roles(gentle)


def test_some_exercise_strains_nothing():
    gentlest = limited_to(max_effort=Effort.LIGHT, avoid_strains=STRAINS)
    assert not Counter(workout=3, mobility=3, stroll=3) - roles(gentlest)


def test_bed_rest_leaves_every_role_but_exercise():
    left = {each.role for each in allowed("bed rest")}
    assert {each.role for each in SHIPPED} - left == {"workout", "mobility", "stroll"}


@pytest.mark.parametrize("unknown", ["ingredients", "strains"])
@pytest.mark.parametrize("words", ["vegan", "wheelchair"])
def test_a_row_with_an_unknown_list_goes_to_nobody_with_a_limit(words, unknown):
    [call] = [each for each in allowed(words) if each.slug == "call-a-friend"]
    assert not limits_of(words).allows(replace(call, **{unknown: None}))
