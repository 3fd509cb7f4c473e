import pytest

from routines.calendars.titles import guess_kind, says_away

TITLES = {
    "work": """Work|Night shift|NIGHTS|Early 7-3|LD|Late (13:00-21:30)|Dinner shift|On-call|WFH
        |Team meeting|1:1 with Sam|Stand-up|Frühschicht|Nachtdienst|Turno de noche|Réunion d'équipe
        |Plantão|夜勤|Ward 7|Teaching yoga|Physics lecture|Clinic|Ward|Theatre list""",
    "meal": """Family dinner|Lunch meeting|Work lunch|Brunch w/ Jo|Abendessen bei Oma|Déjeuner
        |Cena con Ana|Almoço|ランチ|Ужин|Dinner after work|Birthday dinner""",
    "exercise": """Workout|Work out|Spin class|Gym before work|5k run|Parkrun|Hot yoga|Leg day
        |Schwimmen|Natación|Football training|Walk after lunch|Тренировка|요가|Training""",
    "travel": """Flight to Tokyo|BA 117 LHR-JFK|LHR → HND|Train to Leeds|Drive to work|Commute
        |Flug nach Rom|Vuelo a Madrid|Vol pour Nice|✈️ Lisbon""",
    "other": """Homework|Network upgrade|Fireworks|Dentist|Day off|Drinks after work|School run
        |Book flights|Meal prep|Watch the football|Pick up Tom from swimming|AA meeting|Date night
        |Late checkout|Blood work|Spanish class|Fire safety training|Boxing Day|Busy||2027
        |Clinic appointment|Dr Ward""",
}


@pytest.mark.parametrize("kind", TITLES)
def test_the_kind_is_guessed_from_the_title(kind):
    guesses = {title: guess_kind(title.strip()) for title in TITLES[kind].split("|")}
    assert guesses == dict.fromkeys(guesses, kind)


def test_only_the_members_own_absence_counts():
    away = ["Away", "Away in Rome", "OOO", "Out of office", "Busy all day", "Abwesend"]
    others = ["Sam away", "Busy Bees closed", "Takeaway", "Mum's birthday", ""]
    assert list(filter(says_away, away + others)) == away
