import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from routines.common.choices import Effort, TermKind
from routines.constraints.limits import EVERY_FOOD, STRAINS, Limits
from routines.constraints.reading import read_constraint, reads_like_health
from routines.constraints.table import Table, Term
from tests.support.terms import TABLE, standing

KNEE = "moderate exercise at most; strains to avoid: impact, knee"


@pytest.mark.parametrize(
    ("words", "limits"),
    [
        ("allergy: Legumes", "avoid legume"),
        ("diet: nightshades", "avoid nightshade"),
        ("allergy: severe peanut allergy (carries EpiPen)", "avoid peanut"),
        ("allergy: almonds", "avoid almond, tree nut"),
        ("allergie: Je suis allergique aux cacahuètes et aux œufs", "avoid egg, peanut"),
        ("Allergie: Erdnussallergie", "avoid peanut"),
        ("Unverträglichkeit: Laktoseintoleranz", "avoid dairy, lactose"),
        ("alergia: Soy alérgica al sésamo", "avoid sesame"),
        ("diet: gluten-free and dairy-free", "avoid dairy, gluten"),
        ("dietary_restriction: doesn't eat pork or beef", "avoid beef, pork"),
        ("diet: vegan", "avoid dairy, egg, fish, honey, meat, shellfish"),
        ("dairy: none", "avoid dairy"),
        ("allergies: none", "no limits"),
        ("exercise: none", "no exercise"),
        ("doctor's orders: Bed rest", "no exercise"),
        ("condition: Type 1 diabetes, on insulin", "avoid added sugar; light exercise at most"),
        ("mobility: bad left knee", KNEE),
        ("lesión: lesión de rodilla izquierda", KNEE),
        ("Gesundheit: Ich habe Knieschmerzen", KNEE),
        ("exercise: no running", "strains to avoid: impact"),
        ("no exercise: bad knee", "no exercise; strains to avoid: impact, knee"),
        ("caffeine: No coffee after noon", "no coffee from 12:00 to 04:00"),
        ("coffee: not after 2 p.m.", "no coffee from 14:00 to 04:00"),
        ("Regel: kein Kaffee nach 14 Uhr", "no coffee from 14:00 to 04:00"),
        ("règle: pas de café après 15h", "no coffee from 15:00 to 04:00"),
        ("exercise: no exercise before 10am", "no exercise from 00:00 to 10:00"),
        ("no exercise before ten", "no exercise from 00:00 to 10:00"),
        ("no puedo hacer ejercicio antes de las 10", "no exercise from 00:00 to 10:00"),
        ("fasting: fasts from 8pm to 12pm", "no food from 20:00 to 12:00"),
        ("diet: only eats between 12:00 and 20:00", "no food from 20:00 to 12:00"),
        ("vegetarian but eats fish", "avoid meat, rennet, shellfish"),
        ("Please don't give me anything with sesame", "avoid sesame"),
        ("My doctor told me to stay away from grapefruit", "avoid grapefruit"),
        ("I have a really bad allergy to eggs", "avoid egg"),
        ("Eggs make me really sick", "avoid egg"),
        ("Ich vertrage keine Laktose", "avoid dairy, lactose"),
        ("My physio says no running for now", "strains to avoid: impact"),
        ("severe knee pain", "light exercise at most; strains to avoid: impact, knee"),
        ("allergy: pepper", "avoid bell pepper, black pepper, chilli, pepper"),
        ("allergy: hummus", "avoid chickpea, hummus, sesame"),
        ("I can't eat anything after 8pm", "no food from 20:00 to 04:00"),
        ("I fast from 8pm until noon every day", "no food from 20:00 to 12:00"),
        ("no exercise in the morning", "no exercise from 00:00 to 12:00"),
        ("no nuts, no food after 8pm", "avoid nut, peanut, tree nut; no food from 20:00 to 04:00"),
    ],
)
def test_the_table_accounts_for_all_of_it(words, limits):
    found = standing(words)
    assert (found.doubt, str(found.limits)) == ("", limits)


FOOD, GENTLE, STILL = (True, None), (False, "light"), (False, "none")
BOTH, BOTH_AND_STILL = (True, "light"), (True, "none")


@pytest.mark.parametrize(
    ("words", "caution"),
    [
        ("36 weeks pregnant, pre-eclampsia", BOTH_AND_STILL),
        ("three weeks after a heart attack", BOTH_AND_STILL),
        ("Anorexia", BOTH_AND_STILL),
        ("anorexya", BOTH_AND_STILL),
        ("had a hart atack", BOTH_AND_STILL),
        ("the midwife said to rest", BOTH_AND_STILL),
        ("lekarz kazał leżeć", BOTH_AND_STILL),
        ("我对花生过敏", BOTH_AND_STILL),
        ("injury: recovering from knee surgery", STILL),
        ("sport: kein Sport bis 15.01.", STILL),
        ("me operaron de la rodilla", STILL),
        ("no running or exercise", STILL),
        ("allergy: penuts", FOOD),
        ("allergy: 花生", FOOD),
        ("allergy: peanuts, kiwi and quandong", FOOD),
        ("allergy: severe", FOOD),
        ("diet: vegan with allergies", FOOD),
        ("diet: vegetarian but eats chicken", FOOD),
        ("I like mushrooms", FOOD),
        ("allergic to nuts and the like", FOOD),
        ("I can eat anything with gluten", FOOD),
        ("I like fish, no meat", FOOD),
        ("bad back, can't do anything", GENTLE),
        ("diet: intermittent fasting 16:8", FOOD),
        ("diet: fasting 12pm-8pm", FOOD),
        ("diet: no breakfast", FOOD),
        ("food: must have coffee", FOOD),
        ("no coffee after 10", FOOD),
        ("injury: torn labrum", GENTLE),
        ("can walk, no running", GENTLE),
        ("can't lift more than 5 kg", GENTLE),
        ("allergy: allergic to peanuts and I have POTS", BOTH),
        ("vegan, and injured", BOTH),
        ("zorblax", BOTH),
        ("write rather than phone", BOTH),
        ("???", BOTH),
    ],
)
def test_the_rest_needs_review_and_is_cautious_on_its_side(words, caution):
    found = standing(words)
    assert found.constraint.status == "needs_review"
    assert (EVERY_FOOD in found.limits.avoid_foods, found.limits.max_effort) == caution
    assert (found.limits.avoid_strains >= STRAINS) == (caution != FOOD)


def test_a_misspelling_also_rules_out_what_it_resembles():
    assert standing("allergy: penuts").limits.avoid_foods == {EVERY_FOOD, "peanut"}


def test_hours_across_the_night_in_an_unread_language_are_taken_for_a_fast():
    [hours] = standing("non mangio dalle 20:00 alle 8:00").limits.hours
    assert str(hours) == "no food from 20:00 to 08:00"


@pytest.mark.parametrize(
    ("words", "hours"),
    [
        ("no food after 10", ["no food from 22:00 to 04:00"]),
        ("no heavy food after 7pm", ["no food from 19:00 to 04:00"]),
        ("eating: preferably not before 11am", ["no food from 00:00 to 11:00"]),
        ("no big meals before 5pm", []),
        ("don't forget to eat before 9am", []),
        ("diabetic so no heavy food after 7pm", []),
        ("only eats between 1 and 7", []),
    ],
)
def test_a_likely_fast_is_kept_until_review_unless_a_wrong_guess_could_do_harm(words, hours):
    found = standing(words)
    assert (bool(found.doubt), list(map(str, found.limits.hours))) == (True, hours)


NAMES = sorted({name for t in TABLE.terms if t.kind != TermKind.HARMLESS for name in t.other_names})
GLUE = ["no", "and", ",", "allergic to", "after noon", "before 10am", "pain", "fast", "only", ""]
PHRASES = st.lists(st.sampled_from(NAMES) | st.sampled_from(GLUE), max_size=4).map(" ".join)


@settings(max_examples=50)
@given(PHRASES, PHRASES, PHRASES)
def test_an_unknown_word_is_never_understood(key, before, after):
    reading = read_constraint(key, f"{before} zorblax {after}", TABLE)
    assert reading.doubt
    assert reading.caution


@settings(max_examples=50)
@given(st.text("no 1:-./é花\n", max_size=20) | PHRASES)
def test_no_words_are_understood_as_nothing(value):
    assume(not value.strip(" .").startswith("no"))
    reading = read_constraint("constraint", value, TABLE)
    assert reading.found or reading.caution


def test_no_edit_gives_a_condition_more_than_light_exercise():
    table = Table([Term("gout", TermKind.CONDITION, limits=Limits(max_effort=Effort.HARD))])
    assert read_constraint("health", "gout", table).found.max_effort == Effort.LIGHT


def test_every_name_that_a_shipped_term_uses_is_a_term_or_a_strain():
    used = {
        name
        for term in TABLE.terms
        for name in (*term.counts_as, *term.limits.avoid_foods, *term.limits.avoid_strains)
    }
    assert {name for name in used if not TABLE.get(name)} <= {*STRAINS, EVERY_FOOD}


@pytest.mark.parametrize(
    ("key", "value", "is_health"),
    [
        ("allergy", "shellfish", True),
        ("about", "is allergic to bee stings", True),
        ("salud", "tiene alergia a las nueces", True),
        ("情况", "我对花生过敏", True),
        ("о себе", "аллергия на орехи", True),
        ("news", "twenty weeks pregnant", True),
        ("situation", "torn ACL", True),
        ("knee", "hurts on stairs", True),
        ("milk", "makes me sick", True),
        ("history", "heart trouble", True),
        ("gets about", "in a wheelchair", True),
        ("news", "twisted my ankle", True),
        ("news", "slipped a disc", True),
        ("food", "peanuts could kill me", True),
        ("food", "strictly gluten-free", True),
        ("饮食", "不能吃花生", True),
        ("allergies", "none", False),
        ("job", "operations manager in academia", False),
        ("book", "The Chronicles of Narnia", False),
        ("favourite food", "kidney beans", False),
        ("travel", "back on Monday", False),
        ("mood", "feels blessed, with a full heart", False),
    ],
)
def test_which_other_facts_read_like_health(key, value, is_health):
    assert reads_like_health(key, value, TABLE) is is_health
