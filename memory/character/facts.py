"""Facts about the character: its profile, and what it has told each member about itself."""

from typing import Any, Literal

from holistic.accounts.models import Member
from holistic.errors import Conflict
from memory.character.backstory import checked_key
from memory.models import Character, CharacterFact
from memory.models.keys import normalize_key, snake_key

CharacterCategory = Literal["quirk", "relationship", "experience", "preference", "detail", "other"]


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
