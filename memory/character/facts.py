"""Character facts, and what they have in common with arcs and stories."""

from typing import Any, Literal

from django.db import transaction

from holistic.accounts.models import Member
from holistic.errors import Conflict, Invalid
from memory.models import Character, CharacterFact, Story, Telling
from memory.models.backstory import Backstory
from memory.models.keys import names_something, normalize_key, snake_key

MAX_KEY_LENGTH = 200

CharacterCategory = Literal["quirk", "relationship", "experience", "preference", "detail", "other"]


def checked_key(text: str, field: str) -> str:
    key = snake_key(text)
    if len(key) > MAX_KEY_LENGTH or not names_something(key):
        raise Invalid({field: "Give a short key with a letter or digit in it."})
    return key


def store_character_fact(
    *, member: Member, character: Character, category: str, key: str, value: str
) -> str | None:
    """Remember it for this member alone, unless the profile already speaks on that key.

    Returns the value that it replaced, if any.
    """
    key = checked_key(key, "key")
    profile = {normalize_key(name): fact for name, fact in profile_of(character).items()}
    written = profile.get(normalize_key(key))
    if written is not None:
        if normalize_key(written) != normalize_key(value):
            raise Conflict(f"Not stored. The profile already says that {key} is: {written}")
        return None
    own: dict[str, Any] = {"member": member, "character": character, "key": key}
    old = CharacterFact.objects.filter(**own).exclude(value=value).first()
    CharacterFact.objects.update_or_create(**own, defaults={"category": category, "value": value})
    return old.value if old else None


def profile_of(character: Character) -> dict[str, str]:
    shared = CharacterFact.objects.filter(character=character, member=None).order_by("id")
    return {
        **{snake_key(person.name): person.description for person in character.people.all()},
        **dict(shared.values_list("key", "value")),
        "name": character.name,
    }


@transaction.atomic
def promote(row: Backstory) -> bool:
    """Share with every member what was made up for one. True if it replaced a shared row."""
    shared = type(row)._default_manager.filter(character=row.character, member=None, key=row.key)
    replaced = shared.exclude(pk=row.pk)
    if isinstance(row, Story):
        Telling.objects.filter(story__in=replaced).update(story=row)
    deleted, _ = replaced.delete()
    row.member = None
    row.save()
    return deleted > 0
