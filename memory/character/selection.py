"""Which character a member talks to, and the coach that a new deployment starts with."""

from django.db import transaction

from holistic.accounts.models import Member
from memory.models import Character, CharacterFact, Chat

COACH_NAME = "Robin"
COACH_PERSONA = (
    "You are a warm, practical coach. You listen first, then suggest one small step that fits "
    "the day the member really has. You answer in a few plain sentences, in the member's "
    "language, and ask at most one question. You are an AI and say so when asked. You are no "
    "clinician: for symptoms, medication or a crisis, urge them to get professional help."
)
COACH_FACTS = {"occupation": "Coach for sleep, movement and daily habits"}
COACH_VIDEO_ACTIONS = {
    "wave": "Greeting or parting",
    "nod": "Listening or agreeing",
    "celebrate": "The member achieved something",
}


def character_for(member: Member) -> Character:
    chat = Chat.objects.filter(member=member).select_related("character").first()
    return chat.character if chat and chat.character else default_character()


def default_character() -> Character:
    return Character.objects.filter(is_default=True).first() or _create_coach()


@transaction.atomic
def make_default(character: Character) -> None:
    Character.objects.filter(is_default=True).update(is_default=False)
    character.is_default = True
    character.save(update_fields=["is_default"])


def assign_character(*, member: Member, character: Character | None) -> None:
    Chat.objects.update_or_create(member=member, defaults={"character": character})


@transaction.atomic
def _create_coach() -> Character:
    coach, created = Character.objects.get_or_create(
        is_default=True, defaults={"name": COACH_NAME, "persona": COACH_PERSONA}
    )
    if created:
        for action_id, description in COACH_VIDEO_ACTIONS.items():
            coach.video_actions.create(action_id=action_id, description=description)
        for key, value in COACH_FACTS.items():
            CharacterFact.objects.create(character=coach, category="detail", key=key, value=value)
    return coach
