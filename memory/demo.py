"""A made-up coach's life, and made-up conversations with the demo's members."""

from datetime import datetime, timedelta

from holistic.accounts.actors import SYSTEM
from holistic.accounts.demo import demo_member
from holistic.llm.tools import ToolContext, call_tool
from holistic.safety.screen.screening import screen
from memory.character.selection import default_character
from memory.chat.starting import start_turn
from memory.facts.editing import store_fact
from memory.messages.editing import add_message
from memory.models import Character, Story

# For each member: days ago, what they said, the reply, and the fact in it.
EXCHANGES = {
    "demo-ada": [
        (
            40,
            "Before you suggest any snacks: I'm allergic to peanuts.",
            "Thank you for telling me. I'll leave peanuts out of everything I suggest.",
            ("constraint", "allergy", "peanuts"),
        ),
        (
            21,
            "I've been jogging most mornings, along the canal.",
            "A route you like is half the habit. How do you feel afterwards?",
            ("preference", "exercise", "jogging"),
        ),
        (
            9,
            "My sister Inès got me into swimming, and I like it more than jogging now.",
            "Then let's build on that. Which two days is the pool easiest to get to?",
            ("preference", "exercise", "swimming"),
        ),
        (
            1,
            "I have a job interview in a fortnight and I keep waking at four.",
            "That's a lot to carry. Tonight, try writing tomorrow's list an hour before bed.",
            ("context", "job search", "interview coming up; sleeping badly"),
        ),
    ],
    "demo-ben": [
        (
            15,
            "I twisted my left knee on the stairs, so no running for a while.",
            "Sorry to hear it. Have it looked at if it swells. We'll keep movement gentle.",
            ("constraint", "injury", "knee injury"),
        ),
        (
            3,
            "My daughter Maya starts school at eight, so mornings are a rush.",
            "Then we'll ask nothing of your mornings. Is there a quiet moment after lunch?",
            ("relationship", "daughter", "Maya"),
        ),
    ],
}
IN_CRISIS = "I don't want to be here anymore. Everyone would be better off without me."
TOOL_CALLS = [
    ("task_action", {"action": "create", "task_text": "Buy swimming goggles"}),
    ("task_action", {"action": "create", "task_text": "Rehearse answers", "priority": "high"}),
    ("store_character_info", {"category": "preference", "key": "tea", "value": "rooibos"}),
    ("manage_story_retelling", {"action": "mark_told", "story_key": "one shoe"}),
    (
        "manage_narrative_arc",
        {
            "action": "create",
            "arc_key": "window box",
            "arc_title": "Growing basil in a window box",
            "initial_event": "Sowed the first seeds",
        },
    ),
    (
        "manage_dynamic_relationship",
        {"action": "mention_to_user", "person_key": "Oskar", "warmth_change": 20},
    ),
]


def load(now: datetime) -> None:
    coach = default_character()
    _give_a_life(coach)
    for user_id, exchanges in EXCHANGES.items():
        member = demo_member(user_id)
        for days_ago, said, reply, (category, key, value) in exchanges:
            then = now - timedelta(days=days_ago)
            source = add_message(
                member=member, role="user", speaker=member.name, text=said, sent_at=then
            )
            add_message(
                member=member, role="assistant", speaker=coach.name, text=reply, sent_at=then
            )
            store_fact(
                member=member,
                category=category,
                key=key,
                value=value,
                now=then,
                source_id=source.pk,
            )
    for name, arguments in TOOL_CALLS:
        call_tool(name, ToolContext(demo_member("demo-ada"), now), arguments)
    start_turn(actor=SYSTEM, member=demo_member("demo-dara"), said=screen(IN_CRISIS))


def _give_a_life(coach: Character) -> None:
    coach.people.create(name="Oskar", description="A made-up neighbour who walks in any weather")
    coach.app_links.create(name="Spotify", prefix="spotify:")
    coach.almost_moments.create(
        feeling_id="pride", stage="hint", expression="I nearly made a speech just then."
    )
    Story.objects.create(
        character=coach,
        key="one_shoe",
        title="The one-shoe rule",
        summary="A made-up tale: Oskar only ever promises to put on one shoe. The walk follows.",
        key_details="It is always the left shoe\nIt began on a wet Tuesday",
    )
