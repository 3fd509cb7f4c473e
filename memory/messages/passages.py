"""A message as it is quoted to a model."""

from django.utils.text import Truncator

from holistic.accounts.models import Member
from memory.models.messages import Message

PASSAGE_LENGTH = 600


def passage(message: Message, member: Member, *, length: int = PASSAGE_LENGTH) -> str:
    """One line for a prompt. Its own date lets a model work out what "last week" meant."""
    day = message.sent_at.astimezone(member.zone)
    line = f"{message.speaker or message.get_role_display()}: {message.text}"
    return f"[{day:%A %Y-%m-%d}] {Truncator(' '.join(line.split())).chars(length)}"
