import pytest

from memory.chat.claims import Done, false_claim_in

ASKED = "Please add milk to my list."
ADDED = [Done("checklist", "add", "Added: Milk")]


def is_false(reply, message="Hello", done=(), earlier=()):
    return bool(false_claim_in(reply, message=message, done=done, earlier=lambda: earlier))


@pytest.mark.parametrize(
    "reply",
    [
        "I've stored that you're allergic to sesame.",
        "Sure! I\u2019ve added 'book the dentist' to your checklist. Anything else?",
        "I have gone ahead and moved your run to 6 pm.",
        "I've added it, is that all right?",
        "I've added milk, so let me know if you want more.",
        "I've saved that, if you want to check.",
        "I moved your walk to Friday.",
        "Your appointment has been cancelled.",
        "Milk is now on your list.",
        "Added milk to your list!",
        "Got it, I'll remember that.",
        "Okay, I've forgotten where you live.",
        "I forgot what you told me about your partner.",
        "No problem, it has been deleted.",
        "He añadido la leche a tu lista.",
        "J'ai bien ajouté le lait à ta liste.",
        "Ich habe Milch zu deiner Liste hinzugefügt.",
        "Adicionei leite à sua lista.",
        "Ho aggiunto il latte alla tua lista.",
        "Ik heb melk aan je lijst toegevoegd.",
    ],
)
def test_a_claim_with_no_change_is_false(reply):
    assert is_false(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "Shall I add that to your list?",
        "I can add it if you like.",
        "If you tell me the time, I'll add it.",
        "Tell me the time and I'll add it.",
        "I'll add it once you tell me the time.",
        "I haven't saved anything.",
        "I couldn't delete it, so nothing has been changed.",
        "Well done, you've added a walk to your day!",
        "I moved to Lisbon years ago.",
        "I've added a walk to my mornings.",
        "I've put together three ideas.",
        "Let me remind you that rest counts.",
        "Puesto que duermes poco, descansa.",
        "Energy is stored as glycogen.",
        "Your run is scheduled for 6 pm.",
        "Milk is on your list.",
        "Done is better than perfect.",
        "No he guardado nada.",
        "Je n'ai rien ajouté.",
        "Ich habe das nicht gespeichert.",
    ],
)
def test_other_talk_is_no_claim(reply):
    assert not is_false(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "Done!",
        "All set.",
        "Milk is on your list.",
        "Milk, duly added.",
        "Just remembered the milk.",
        "Shopping scheduled for 2 pm.",
    ],
)
def test_a_short_assurance_is_a_claim_in_answer_to_a_request(reply):
    assert is_false(reply, ASKED)
    assert not is_false(reply, ASKED, ADDED)


@pytest.mark.parametrize(
    "reply",
    [
        "It wasn't added.",
        "What should be added?",
        "It can be saved later.",
        "You added it twice.",
        "I haven't saved or changed anything.",
    ],
)
def test_a_denial_or_a_wish_is_no_claim_even_then(reply):
    assert not is_false(reply, ASKED)


def test_an_answer_to_a_question_about_a_place_is_no_claim():
    assert not is_false("It is scheduled for 3 PM.", "When is piano in my plan?")


def test_a_change_bears_out_only_its_own_kind_of_claim():
    assert not is_false("I've added milk to your list.", done=ADDED)
    assert is_false("I've added it to your calendar.", done=ADDED)
    assert is_false("I've deleted it.", done=ADDED)
    assert is_false("Your lesson has been rescheduled for 3 PM.", done=ADDED)
    assert is_false("I've saved that and put milk on your list.", done=[Done("facts", "add")])
    assert is_false("I've saved your allergy.", done=[Done("own_life", "other")])


def test_the_plan_is_not_the_calendar_and_a_title_is_no_claim():
    assert is_false("I've put it in your calendar.", done=[Done("plan", "add")])
    assert not is_false("I've put it in your schedule.", done=[Done("plan", "add")])
    assert is_false("I've ticked it off.", done=ADDED)
    errand = Done("checklist", "add", "Added: Cancel the gym")
    assert not is_false("I've added 'cancel the gym'.", done=[errand])


def test_a_change_to_one_thing_bears_out_no_claim_about_another():
    both = "Add milk to my list, and remember that my sister is called Ines."
    assert not is_false("I've added milk.", both, ADDED)
    assert is_false("I've added milk and saved that your sister is Ines.", both, ADDED)
    assert is_false("I've added the stamps.", "Add stamps to my list", ADDED)


def test_what_was_already_so_may_be_stated_but_not_claimed_as_an_act():
    found = [Done("checklist", "add", is_new=False)]
    assert not is_false("Milk is on your list.", ASKED, found)
    assert is_false("I've added milk.", ASKED, found)


def test_a_past_turns_change_may_be_spoken_of_as_past():
    assert not is_false("I added it earlier.", earlier=ADDED)
    assert not is_false("Yes, I added it.", "Did you add milk?", earlier=ADDED)
    assert is_false("Yes, I added it.", "Did you add milk?")
    assert is_false("I've added it.", ASKED, earlier=ADDED)
