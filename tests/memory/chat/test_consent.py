import pytest

from holistic.llm.tools import Erasing, ToolUse
from memory.chat import consent
from memory.chat.last_turn import LastTurn

HELD = {
    "checklist": ["Buy oat milk", "Buy paint", "Call Mum", "Call the vet"],
    "facts": ["city: Leeds", "allergy: peanuts", "allergy: sesame", "partner: Jonas"],
}


def held(title):
    data = {"code": "needs_confirming"}
    return (ToolUse(name="", arguments={}, ok=False, message=f"“{title}”", data=data),)


def consents(kind, message, *, before="", reply="", was_held=False):
    last = LastTurn(before, reply, held("") if was_held else ())
    return consent.consents(Erasing(kind), message, last)


def allowed(message, *last):
    return {
        title
        for kind, place in (("delete", "checklist"), ("forget", "facts"))
        for title in HELD[place]
        if consent.consents(Erasing(kind, place, title, HELD[place]), message, LastTurn(*last))
    }


@pytest.mark.parametrize(
    "message",
    [
        "Please forget my address.",
        "Forget that.",
        "Can you delete what you know about my ex?",
        "Don't keep that about my job.",
        "Olvida mi dirección.",
        "Oublie mon adresse.",
        "Vergiss meine Adresse.",
    ],
)
def test_a_request_to_forget(message):
    assert consents("forget", message)


@pytest.mark.parametrize(
    "message",
    [
        "What am I allergic to?",
        "Don't forget my allergy!",
        "Did you forget my allergy?",
        "Did you delete it?",
        "I always forget my keys.",
        "Never delete that.",
        "Oh, forget it.",
        "How do I remove a splinter?",
        "Remind me to cancel the gym.",
        "Add 'remove the weeds' to my list.",
        "Yes",
        "I tire easily, and I retire in May.",
        "Ich möchte das wissen.",
        "No olvides mi alergia.",
        "N'oublie pas mon allergie.",
        "Vergiss meine Allergie nicht.",
    ],
)
def test_no_request(message):
    assert not consents("forget", message)
    assert not consents("delete", message)


@pytest.mark.parametrize("message", ["Take milk off my list.", "Stop my evening walks."])
def test_leave_to_delete_an_entry_is_none_to_forget_a_fact(message):
    assert consents("delete", message)
    assert not consents("forget", message)


@pytest.mark.parametrize(
    ("answer", "agreed"),
    [
        ("Yes please", True),
        ("Sí", True),
        ("はい", True),
        ("No, thanks", False),
        ("Ok, wait", False),
        ("Please tell me more", False),
        ("Ok, why?", False),
    ],
)
def test_an_answer_to_the_companions_question(answer, agreed):
    assert consents("forget", answer, reply="Shall I forget your address?") is agreed
    assert consents("forget", answer, reply="Unohdanko sen?", was_held=True) is agreed
    assert not consents("forget", answer, reply="Did you sleep well?")


def test_a_request_lasts_through_the_question_of_which_one():
    asked = {"before": "Delete the call from my list", "reply": "Which one?"}
    assert consents("delete", "The one to Mum", **asked)
    assert not consents("delete", "Never mind, keep them", **asked)


@pytest.mark.parametrize(
    ("message", "titles"),
    [
        ("Delete the paint from my list.", {"Buy paint"}),
        ("Remove milk and paint", {"Buy oat milk", "Buy paint"}),
        ("Delete the paint but keep the milk", {"Buy paint"}),
        ("I've got milk already, so delete the paint.", {"Buy paint"}),
        ("I have enough paint. Remove it.", {"Buy paint"}),
        ("Add eggs and delete the paint", {"Buy paint"}),
        ("Delete the soy milk", set()),
        ("Delete the call to the dentist", set()),
        ("Delete the flowers for Mum", set()),
        ("Delete the call", set()),
        ("Delete both calls", {"Call Mum", "Call the vet"}),
        ("Delete the vet from my calendar", set()),
        ("Clear my checklist", {*HELD["checklist"]}),
        ("Clear my checklist except the vet", {*HELD["checklist"]} - {"Call the vet"}),
        ("Delete it", set()),
        ("Forget where I live", {"city: Leeds"}),
        ("Forget that I'm allergic to sesame", {"allergy: sesame"}),
        ("Forget my allergies", {"allergy: peanuts", "allergy: sesame"}),
        ("Forget my shellfish allergy", set()),
        ("Forget my ex", set()),
        ("Olvida lo de Jonas", {"partner: Jonas"}),
    ],
)
def test_leave_is_for_the_things_that_are_named(message, titles):
    assert allowed(message) == titles


def test_an_it_or_a_yes_is_about_what_was_just_spoken_of():
    assert allowed("Forget that", "My partner is Jonas", "Noted.") == {"partner: Jonas"}
    assert allowed("Yes", "I have paint", "Shall I delete the paint?") == {"Buy paint"}
    assert allowed("Yes", "Forget my ex", "Do you mean it?", held("city: Leeds")) == {"city: Leeds"}
    assert allowed("The one to Mum", "Delete the call", "Which one?") == {"Call Mum"}


def test_an_ok_is_no_leave_unless_something_was_asked():
    asked = "Did you forget where I live?", "No, I haven't forgotten.", held("city: Leeds")
    assert allowed("Ok", *asked) == set()


def test_neither_a_quotation_nor_a_yes_to_a_part_is_leave():
    assert allowed('My list says "remove the paint"') == set()
    offered = "I went shopping", "Shall I delete the paint and the milk?"
    assert "Buy paint" not in allowed("Yes, just the milk", *offered)
