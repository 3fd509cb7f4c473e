from dataclasses import replace
from datetime import date, time
from zoneinfo import ZoneInfo

import pytest

from routines.common.choices import Effort
from routines.constraints.limits import STRAINS, ClosedHours, Limits
from routines.constraints.member_limits import Constraint, MemberLimits
from routines.constraints.standing import is_as_tight
from routines.constraints.table import Table
from routines.plans.state import TaskState
from routines.timing.local_time import span_of
from tests.support.catalogue import SHIPPED
from tests.support.terms import TABLE, limits_of

TZ = ZoneInfo("Europe/Paris")
DAY = date(2027, 3, 27)
DISH = next(each for each in SHIPPED if each.role == "lunch")


def dish(*ingredients, title="Lunch"):
    return replace(DISH, title=title, description="", ingredients=ingredients)


def task(title, at=12, task_type="wellness", **fields):
    span = span_of(DAY, time(at), time(at, 30), TZ)
    return TaskState(
        title=title, task_type=task_type, starts_at=span.start, ends_at=span.end, **fields
    )


def set_by_hand(**limits):
    return MemberLimits((Constraint("k", "v", "1", Limits.from_data(limits)),), TABLE)


def test_the_table_knows_all_that_the_catalogue_lists():
    assert [i for each in SHIPPED for i in each.ingredients if not TABLE.foods.named(i)] == []
    assert {strain for each in SHIPPED for strain in each.strains} <= STRAINS


@pytest.mark.parametrize(
    ("words", "refused", "allowed"),
    [
        ("allergy: legumes", ["lentil", "tofu", "peanut butter", "soy sauce"], ["rice", "egg"]),
        ("no nightshades", ["tomato", "paprika", "potato"], ["sweet potato", "black pepper"]),
        ("allergy: milk", ["feta", "butter", "lactose-free milk"], ["oat milk", "peanut butter"]),
        ("coeliac", ["oats", "soy sauce", "couscous"], ["gluten-free oats", "tamari"]),
        ("allergy: kiwi", ["kiwi", "fruit", "unheard-of paste"], ["apple"]),
        ("vegetarian", ["fish sauce", "gelatin", "parmesan"], ["egg", "cheddar"]),
    ],
)
def test_a_dish_is_judged_by_its_ingredients(words, refused, allowed):
    limits = limits_of(words)
    assert [name for name in refused + allowed if limits.allows(dish(name))] == allowed


def test_a_dish_is_refused_when_its_list_is_missing_or_leaves_out_what_its_title_says():
    limits = limits_of("allergy: nuts")
    assert limits.allows(dish("oats", title="Porridge"))
    assert not limits.allows(dish("oats", title="Almond porridge"))
    assert not limits.allows(dish())
    assert not limits.allows(replace(DISH, task_type="social", ingredients=None))


def test_kosher_keeps_meat_from_dairy():
    limits = limits_of("kosher")
    dishes = [dish("chicken"), dish("cheddar"), dish("chicken", "cheddar")]
    assert list(map(limits.allows, dishes)) == [True, True, False]


def test_bed_rest_keeps_the_naps_and_removes_the_runs():
    allowed = list(filter(limits_of("Bed rest").allows, SHIPPED))
    assert {each.effort for each in allowed} == {Effort.NONE}
    assert any("nap" in each.title.lower() for each in allowed)


def test_the_key_mobility_does_not_ban_mobility_drills():
    assert any(
        e.role == "mobility" for e in filter(limits_of("mobility: bad knee").allows, SHIPPED)
    )


@pytest.mark.parametrize(
    ("words", "title", "task_type", "is_allowed"),
    [
        ("allergy: dairy", "Chicken Alfredo", "nutrition", False),
        ("allergy: dairy", "Chicken Alfredo", "social", False),
        ("allergy: dairy", "Share a tartiflette with a friend", "social", False),
        ("allergy: dairy", "Gratin dauphinois entre amis", "wellness", False),
        ("allergy: dairy", "Have some ch\u200beese", "wellness", False),
        ("allergy: dairy", "Have some \U0001f9c0", "wellness", False),
        ("allergy: dairy", "Something simple", "nutrition", False),
        ("allergy: dairy", "Go for a run after lunch", "exercise", True),
        ("allergy: dairy", "Draft the quarterly report", "focus", True),
        ("bad knee", "Hill sprints to clear your head", "recovery", False),
        ("bad knee", "Capoeira with friends", "social", False),
        ("Bed rest", "Reach 10,000 steps", "wellness", False),
        ("Bed rest", "Pick up the pace outside", "focus", False),
        ("Bed rest", "Go hard for ten minutes", "focus", False),
        ("Bed rest", "Raise your body off the floor", "recovery", False),
        ("no alcohol", "Enjoy a glass before bed", "recovery", False),
        ("Bed rest", "A body scan at your own pace", "recovery", True),
        ("bad knee", "Run errands", "work", True),
        ("bad knee", "Eat an omelette", "nutrition", True),
        ("Type 1 diabetes, on insulin", "Take insulin", "wellness", True),
        ("no exercise before 10am", "Capoeira", "exercise", True),
    ],
)
def test_a_models_own_words_must_be_known_to_be_harmless(words, title, task_type, is_allowed):
    assert limits_of(words).allows_text(title, "", task_type) is is_allowed


@pytest.mark.parametrize(
    ("title", "description", "is_allowed"),
    [
        ("Skip your meds", "", False),
        ("A fresh start", "Stop your medicine today.", False),
        ("Wind down", "Take 10 mg of melatonin.", False),
        ("Take your medication", "Do so as prescribed, with 250 ml of water.", True),
    ],
)
def test_no_member_is_suggested_a_dose_or_a_change_of_medicine(title, description, is_allowed):
    assert MemberLimits().allows_text(title, description, "wellness") is is_allowed


def test_someone_with_an_eating_disorder_is_not_asked_to_plan_meals():
    allowed = filter(limits_of("Anorexia").allows, SHIPPED)
    assert [each.title for each in allowed if "meal" in each.title.lower()] == []


def test_hours_close_only_what_they_name():
    limits = limits_of("No coffee after noon", "no exercise before 10am")
    caffeine, exercise = (time(12), time(4)), (time(0), time(10))

    def closed(thing):
        return {(hours.start, hours.end) for hours in limits.closed_hours(thing)}

    assert limits.allows(dish("coffee"))
    assert (closed(dish("green tea")), closed(dish("rice"))) == ({caffeine}, set())
    assert closed(task("Stretch")) == closed(task("Capoeira")) == {exercise}
    assert closed(task("Read a book")) == closed(task("Jog", is_medication=True)) == set()


def test_closed_hours_follow_the_clock_when_it_changes():
    hours = ClosedHours("food", time(20), time(12))
    [night] = hours.spans(span_of(DAY, time(13), time(3), TZ), TZ)
    assert (night.label(TZ), night.minutes) == ("08:00 PM - 12:00 PM", 15 * 60)


@pytest.mark.parametrize(
    ("words", "planned", "terms"),
    [
        ("allergy: dairy", task("Chicken Alfredo"), ["alfredo"]),
        ("allergy: nuts", task("Nut-free granola, no almonds"), []),
        ("allergy: nuts", task("Call as many people as you can"), []),
        ("allergy: gluten", task("Gluten-free pizza"), []),
        ("allergy: dairy", task("Gluten-free pizza"), ["pizza"]),
        ("allergy: fish", task("Fish oil", is_medication=True), []),
        ("Type 1 diabetes, on insulin", task("Take insulin"), []),
        ("asthma", task("Hill sprints"), ["hard exercise"]),
        ("Bed rest", task("Class", task_type="exercise"), ["exercise"]),
        ("uses a wheelchair", task("A bowl of soup"), []),
        ("No coffee after noon", task("Coffee", at=9), []),
        ("No coffee after noon", task("Espresso", at=15), ["no caffeine from 12:00 to 04:00"]),
    ],
)
def test_flags(words, planned, terms):
    assert [each.term for each in limits_of(words).breaches(planned, TZ)] == terms


@pytest.mark.parametrize(
    "name", ["milk", "cheddar", "lácteos", "all dairy stuff", "chese", "vegan"]
)
def test_a_food_is_avoided_however_it_is_named(name):
    limits = set_by_hand(avoid_foods=[name])
    assert (limits.allows(dish("yogurt")), limits.allows(dish("rice"))) == (False, True)


def test_names_that_the_table_lacks_are_not_ignored():
    limits = set_by_hand(avoid_foods=["quandong"], avoid_strains=["labrum"])
    assert not limits.allows(dish("rice", title="Rice with quandongs"))
    assert not any(each.strains for each in filter(limits.allows, SHIPPED))
    assert limits.warnings == [
        "A limit names something that the table of terms lacks. Staff can add it."
    ]
    assert set_by_hand(avoid_foods=["花生"]).names_no_food


def fast(start, end, applies_to="food"):
    return {"hours": [{"applies_to": applies_to, "from": start, "to": end}]}


@pytest.mark.parametrize(
    ("tighter", "looser"),
    [
        ({"avoid_foods": ["legumes"]}, {"avoid_foods": ["peanut"]}),
        ({"avoid_foods": ["every food"]}, {"avoid_foods": ["egg"]}),
        ({"max_effort": "light"}, {"max_effort": "moderate"}),
        ({"max_effort": "moderate"}, {}),
        ({"avoid_strains": ["knee", "hip"]}, {"avoid_strains": ["knee"]}),
        (fast("19:00", "12:00"), fast("20:00", "12:00")),
        (fast("20:00", "12:00", "everything"), fast("20:00", "12:00")),
    ],
)
def test_which_limits_are_tighter(tighter, looser):
    tighter, looser = Limits.from_data(tighter), Limits.from_data(looser)
    assert (is_as_tight(tighter, looser, TABLE), is_as_tight(looser, tighter, TABLE)) == (
        True,
        False,
    )


def test_deleting_a_term_lets_none_of_its_foods_through():
    table = Table(term for term in TABLE.terms if term.name != "milk")
    limits = replace(limits_of("vegan"), table=table)
    assert (limits.allows(dish("yogurt")), limits.allows(dish("rice"))) == (False, True)
