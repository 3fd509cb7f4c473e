"""What a character's facts, arcs and stories have in common: keys, and sharing with everyone."""

from django.db import transaction

from holistic.errors import Invalid
from memory.models.backstory import Backstory, Story, Telling
from memory.models.keys import names_something, snake_key

MAX_KEY_LENGTH = 200


def checked_key(text: str, field: str) -> str:
    key = snake_key(text)
    if len(key) > MAX_KEY_LENGTH or not names_something(key):
        raise Invalid({field: "Give a short key with a letter or digit in it."})
    return key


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
