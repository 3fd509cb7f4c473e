import pytest
from django.utils import timezone

from holistic.llm import tools
from holistic.llm.actions import Thing
from holistic.llm.tools import ToolContext
from memory.character.selection import default_character
from memory.chat.hints import hints_for
from memory.chat.last_turn import LastTurn
from memory.chat.offer import offer_for

HELD = {
    "checklist": ["Buy paint", "Ring the vet"],
    "calendar": ["Pottery class"],
    "plan": ["Piano practice", "Evening walk"],
    "habits": ["Evening walk"],
    "facts": ["city: Leeds"],
}
CASES = {
    "Remind me to call Bo and cancel the gym.": ["add_todo"],
    "Add 'wash and put away the tent' to my list": ["add_todo"],
    "Book lunch on Friday at 1 pm, and add a card to my list.": ["add_event", "add_todo"],
    "I want to swim every day at 7 am. Make it a habit.": ["add_commitment"],
    "I'm allergic to nuts, so what can I snack on?": ["store_user_info"],
    "I changed jobs: I'm a nurse now": ["store_user_info"],
    "Remember my job: I'm a nurse": ["store_user_info"],
    "I've rung the vet, so you can cross that off.": ["tick_off_todo Ring the vet"],
    "Tick off the paint and the vet": ["tick_off_todo Buy paint", "tick_off_todo Ring the vet"],
    "Delete the paint but keep the vet": ["delete_todo Buy paint"],
    "Can you move piano to 6 pm?": ["move_plan_task Piano practice"],
    "Cancel today's walk": ["skip_plan_task Evening walk"],
    "Cancel my walk for good": ["remove_commitment Evening walk"],
    "Forget where I live": ["forget_user_info city: Leeds"],
    "What's on my checklist?": ["read_todos"],
    "Put something on my list": ["none"],
    "Add yoga to my calendar": ["none"],
    "Should I put yoga in my calendar?": [],
    "I can't stop thinking about my evening walk.": [],
    "Create a poem about rain": [],
    "Don't delete the paint.": [],
    "Did you forget where I live?": [],
    "Delete the call to the dentist": [],
}


@pytest.fixture
def hinted(ada, monkeypatch):
    offer = offer_for(default_character())
    for place, titles in HELD.items():
        things = [Thing(title, "", {"key": title}) for title in titles]
        monkeypatch.setitem(tools._things, place, lambda *_, things=things: things)

    def read(message, *last):
        hints = hints_for(message, LastTurn(*last), ToolContext(ada, timezone.now()), offer)
        return [" ".join([n, *named.values()]) for h in hints for n, named in h.choices.items()]

    return read


def test_what_a_message_is_taken_to_ask(hinted):
    assert {message: hinted(message) for message in CASES} == CASES


def test_a_short_message_takes_up_the_exchange_before(hinted):
    assert hinted("Tuesday at 9 am", "Add yoga to my calendar", "When is it?") == ["add_event"]
    assert hinted("No, leave it", "Add yoga to my calendar", "When is it?") == []
    assert hinted("Yes", "I'm out of oats", "Shall I add oats to your list?") == ["add_todo"]
    assert hinted("Cancel it", "When is pottery?", "At seven.") == ["delete_event Pottery class"]
