import pytest

from memory.chat.consent import consents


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
