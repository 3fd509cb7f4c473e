"""What must hold of every shipped activity."""

import re

import pytest

from routines.catalog.ingredients import unknown_ingredients, unlisted_foods
from routines.common.choices import Goal, Role
from routines.constraints.limits import STRAINS
from tests.support.catalogue import SHIPPED
from tests.support.terms import TABLE

DISHES = [each for each in SHIPPED if each.ingredients]


def slugs(test, activities=SHIPPED):
    return [each.slug for each in activities if test(each)]


def test_names_are_known_and_titles_differ():
    assert {strain for each in SHIPPED for strain in each.strains} <= STRAINS
    assert {goal for each in SHIPPED for goal in each.goals} == set(Goal)
    assert {each.role for each in SHIPPED} == set(Role)
    assert len({each.title for each in SHIPPED}) == len(SHIPPED)


def test_what_moves_the_body_has_an_effort_and_what_is_eaten_has_ingredients():
    moving = {"standing", "impact", "lifting", "floor", "balance", "swimming"}
    still = [each for each in SHIPPED if each.effort == "none"]
    assert not slugs(lambda e: e.task_type == "exercise" or moving & set(e.strains), still)
    assert not slugs(lambda e: e.effort in ("moderate", "hard") and not e.strains)
    assert not slugs(lambda e: e.task_type == "nutrition" and not e.ingredients)


def test_no_text_names_a_food_that_is_not_listed_and_every_ingredient_is_known():
    faults = {
        each.slug: unlisted_foods(f"{each.title}\n{each.description}", each.ingredients, TABLE)
        + unknown_ingredients(each.ingredients, TABLE)
        for each in SHIPPED
    }
    assert {slug: words for slug, words in faults.items() if words} == {}


def test_a_dish_is_listed_only_if_all_of_its_parts_are():
    assert unlisted_foods("Porridge with kiwi", ["oats", "milk", "apple"], TABLE) == ["kiwi"]
    assert unlisted_foods("Pesto pasta", ["wheat pasta", "basil"], TABLE) == ["pesto"]


def test_no_dish_leaves_a_choice_open():
    open_choice = re.compile(
        r"\b(or|(any|your|some) (fruit|veg\w+)|choice|favourite|optional|instead|swap)\b"
    )
    assert not slugs(lambda e: open_choice.search(f"{e.title} {e.description}".lower()), DISHES)


def test_what_grows_does_not_state_its_length():
    numbers = {5: "five", 10: "ten", 15: "fifteen", 20: "twenty"}
    for each in filter(lambda e: e.grows_to, SHIPPED):
        length = rf"({each.minutes}|{numbers.get(each.minutes)}).minute"
        assert not re.search(length, f"{each.title} {each.description}".lower()), each.slug


@pytest.mark.parametrize("goal", Goal)
def test_each_goal_is_served_by_several_activities_that_need_no_equipment(goal):
    assert len(slugs(lambda e: goal in e.goals and "special" not in e.topics)) >= 5


def test_common_likes_are_served():
    likes = {"swimming", "cycling", "yoga", "dancing", "gardening", "music", "running", "reading"}
    assert [like for like in likes if sum(like in each.topics for each in SHIPPED) < 2] == []
