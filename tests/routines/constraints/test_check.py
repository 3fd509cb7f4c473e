import pytest

from routines.constraints.check import Breach, Checker, Constraint
from routines.constraints.groups import Group
from routines.constraints.shipped import term_groups_v1

GROUPS = [Group(**row) for row in term_groups_v1()]


def terms(value, text, tags=(), key="allergy"):
    return [b.term for b in Checker([Constraint(key, value)], GROUPS).breaches(text, tags)]


@pytest.mark.parametrize(
    ("key", "value", "groups", "words"),
    [
        ("allergy", "nuts", ["Peanuts", "Tree nuts"], []),
        ("Tree_Nut-Allergy", "severe", ["Tree nuts"], []),
        ("allergy", "Peanuts, but almonds are fine", ["Peanuts"], []),
        ("allergies", "shellfish and kiwi fruit", ["Shellfish"], ["kiwi"]),
        ("allergy", "sesame; keeps an injector in the kitchen drawer", ["Sesame"], []),
        ("diet", "Vegetarian", ["Fish", "Shellfish", "Meat"], []),
        ("diet", "gluten-free diet", ["Gluten"], []),
        ("diet", "no red meat", ["Red meat"], []),
        ("injury", "hurt my lower back", ["Back"], []),
        ("knee injury", "no swimming", ["Knee"], ["swimming"]),
        ("allergy", "coconut milk", [], ["coconut", "milk"]),
        ("hard limit", "I can't do cold showers", [], ["showers"]),
        ("food", "no fruit", [], ["fruit"]),
        ("allergy", "kiwi as well as peanuts", ["Peanuts"], ["kiwi"]),
        ("allergy", "peanuts - gets hives from kiwi + mango", ["Peanuts"], ["kiwi", "mango"]),
        ("allergy", "kiwi (carries an EpiPen)", [], ["kiwi"]),
        ("allergy", "not allergic to nuts, only sulfites", ["Sulphites"], []),
        ("allergy", "eats peanuts and her throat swells", ["Peanuts"], []),
        ("allergy", "can't have eggs; fine with dairy", ["Eggs"], []),
        ("diet", "vegetarian, eats eggs and dairy", ["Fish", "Shellfish", "Meat"], []),
        ("diet", "eats dairy but not eggs", ["Eggs"], []),
        ("diet", "eats gluten-free", ["Gluten"], []),
        ("diet", "can only eat halal", ["Pork", "Alcohol"], []),
        ("diet", "low sodium", [], ["sodium"]),
        ("injury", "bad left knee, can only walk or swim", ["Knee"], []),
        ("injury", "broken toe", ["Ankle"], []),
        ("exercise", "can't run", ["High impact"], []),
        ("pickup", "must fetch the kids at 3pm", [], ["pickup"]),
        ("limit", "must stop screens at 9pm", [], ["screens"]),
        ("allergy", "peanuts kiwi", ["Peanuts"], ["kiwi"]),
        ("allergy", "kiwi mango sesame papaya", ["Sesame"], ["kiwi", "mango", "papaya"]),
        ("allergy", "sesame, kiwi mango papaya", ["Sesame"], ["kiwi", "mango", "papaya"]),
        ("health", "allergic to peanuts allergic to kiwi", ["Peanuts"], ["kiwi"]),
        ("health", "peanut allergy kiwi allergy", ["Peanuts"], ["kiwi"]),
        ("diet", "pescatarian no mushrooms", ["Meat"], ["mushrooms"]),
        ("allergy", "cow's milk protein since childhood", ["Dairy"], []),
        ("injury", "no deep knee bends", ["Knee"], []),
        ("injury", "knee, physio recommends gentle walking", ["Knee"], []),
        ("allergy", "no amount of peanut is ok", ["Peanuts"], []),
        ("allergy", "neither sesame nor kiwi is ok", ["Sesame"], ["kiwi"]),
    ],
)
def test_what_a_constraint_names(key, value, groups, words):
    constraint = Constraint(key, value)
    checker = Checker([constraint], GROUPS)
    assert list(checker.groups_of(constraint)) == groups
    assert list(checker.words_of(constraint)) == words


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("nuts", "Nut-free granola"),
        ("nuts", "Porridge, no nuts"),
        ("nuts", "Read about nutrition for five minutes"),
        ("nuts", "Coconut, nutmeg, butternut squash and a doughnut"),
        ("nuts", "Make it without almonds, cashews or walnuts"),
        ("nuts", "Avoid dairy and tree nuts"),
        ("nuts", "Use seeds instead of nuts"),
        ("nuts", "A nut- and dairy-free bar"),
        ("nuts", "Check labels because of your nut allergy"),
        ("nuts", "Don\u2019t add any peanut butter"),
        ("dairy", "Almond milk and peanut butter"),
        ("dairy", "Dairy-free Greek yogurt"),
        ("eggs", "Roast an eggplant"),
        ("coeliac", "Gluten-free toast, then wrap up the day"),
        ("vegan", "A veggie burger with oat milk"),
        ("knee", "Run errands, then a walk. No running or jumping."),
        ("kiwi", "A kiwi-free fruit salad"),
        ("nuts", "Nut-free trail mix"),
        ("nuts", "Check that it doesn't contain nuts, and steer clear of pesto"),
        ("nuts", "Tahini as an alternative to peanut butter"),
        ("lactose intolerant", "An oat milk latte"),
        ("coeliac", "Toasted almonds"),
        ("bad left knee", "Run the dishwasher; it saves time in the long run"),
    ],
)
def test_what_does_not_break_a_constraint(value, text):
    assert terms(value, text) == []


@pytest.mark.parametrize(
    ("value", "text", "term"),
    [
        ("nuts", "Almond milk", "almond"),
        ("nuts", "Nut-free granola with WALNUTS", "walnuts"),
        ("nuts", "No-bake almond bars", "almond"),
        ("nuts", "Non-dairy almond milk", "almond"),
        ("nuts", "No sugar, almonds on top", "almonds"),
        ("nuts", "No peanuts, cashews instead", "cashews"),
        ("nuts", "Skip the gym and eat pecans", "pecans"),
        ("nuts", "Avoid sugar and eat almonds", "almonds"),
        ("nuts", "Instead of cookies, almonds or pecans", "almonds"),
        ("nuts", "No crisps, just almonds or pecans", "almonds"),
        ("nuts", "No-bake almond or pecan bars", "almond"),
        ("nuts", "Swap milk for an almond alternative", "almond"),
        ("nuts", "Don't skip the almonds", "almonds"),
        ("nuts", "Say no\nAlmonds make a good snack", "almonds"),
        ("nuts", "Gluten-free pralin\u00e9", "praline"),
        ("nuts", "Replace the crisps with cashews", "cashews"),
        ("nuts", "Step away from work, almonds or pecans in hand", "almonds"),
        ("dairy", "Almond milk or cow's milk", "milk"),
        ("dairy", "Lactose-free milk", "milk"),
        ("dairy", "Vegan toast with butter", "butter"),
        ("pescatarian", "Chicken salad", "chicken"),
        ("bad knee", "Go running", "running"),
        ("shoulder", "Ten push-ups", "push ups"),
        ("strawberries", "A strawberry smoothie", "strawberry"),
    ],
)
def test_what_breaks_a_constraint(value, text, term):
    assert terms(value, text) == [term]


FOODS = ["salmon", "tuna", "prawns", "chicken", "ham", "honey", "butter", "milk", "custard", "eggs"]


@pytest.mark.parametrize(
    ("value", "ruled_out"),
    [
        ("Vegetarian but eats fish", "prawns chicken ham"),
        ("a vegetarian who occasionally eats seafood", "chicken ham"),
        ("vegetarian (salmon is fine)", "tuna prawns chicken ham"),
        ("vegetarian, eats fish but no tuna", "tuna prawns chicken ham"),
        ("vegetarian, eats fish except tuna", "tuna prawns chicken ham"),
        ("vegan except honey", "salmon tuna prawns chicken ham butter milk custard eggs"),
        ("vegan, except for eggs and fish", "prawns chicken ham honey butter milk custard"),
        ("no dairy apart from butter", "milk custard"),
        ("doesn't eat meat other than chicken", "ham"),
        ("vegetarian except eggs", "salmon tuna prawns chicken ham custard eggs"),
        ("likes vegetarian food except tuna", "salmon tuna prawns chicken ham"),
        ("eats everything except pork", "ham"),
        ("no trouble with dairy except milk", "butter milk custard"),
        ("vegetarian but never eats fish", "salmon tuna prawns chicken ham"),
        ("vegetarian except fish makes her gag", "salmon tuna prawns chicken ham"),
        ("vegetarian, cooks for a son who eats meat", "salmon tuna prawns chicken ham"),
        ("vegetarian; eats fish: no", "salmon tuna prawns chicken ham"),
        ("no shellfish, eats seafood", "prawns"),
        ("kosher, eats seafood", "prawns ham"),
    ],
)
def test_a_diet_allows_only_what_it_excepts(value, ruled_out):
    assert [food for food in FOODS if terms(value, food, key="diet")] == ruled_out.split()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("allergy", "no dairy apart from butter"),
        ("Milk_Allergy", "vegan but eats butter"),
        ("diet", "no dairy except butter (allergic)"),
        ("diet", "no dairy; eats butter, gets hives"),
        ("diet", "no dairy except butter, carries adrenaline"),
        ("dairy", "butter is fine"),
    ],
)
def test_what_may_be_an_allergy_has_no_exceptions(key, value):
    assert terms(value, "Toast with butter", key=key) == ["butter"]


def test_an_exception_holds_for_its_own_constraint_alone():
    diet, allergy = Constraint("diet", "no dairy except butter"), Constraint("allergy", "milk")
    checker = Checker([diet, allergy], GROUPS)
    assert checker.breaches("Toast with butter") == [Breach(allergy, "Dairy", "butter")]
    assert checker.describe(diet) == "Checked against Dairy. Allows butter."


def test_tags_break_a_constraint_that_the_text_does_not():
    assert terms("knee", "Gentle yoga", ["wrist", "knee"], key="injury") == ["knee"]
    assert terms("latex", "Band workout", ["latex"]) == ["latex"]


def test_each_broken_constraint_is_reported_once_with_its_group():
    nuts, kiwi, fish = (Constraint("allergy", value) for value in ("nuts", "kiwi", "fish"))
    assert Checker([nuts, kiwi, fish], GROUPS).breaches("Kiwis, almonds and pecans") == [
        Breach(nuts, "Tree nuts", "almonds"),
        Breach(kiwi, None, "kiwis"),
    ]
