"""The character's stories, and when each member last heard them."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from django.db.models import F

from holistic.accounts.models import Member
from holistic.errors import Conflict
from memory.character.backstory import checked_key
from memory.models import Character, Story, Telling

RETELL_AFTER = timedelta(days=30)

Status = Literal["untold", "too_soon", "may_retell"]


@dataclass(frozen=True)
class TellingHistory:
    status: Status
    times_told: int
    last_told_at: datetime | None


def find_story(*, member: Member, character: Character, key: str) -> Story | None:
    """A member's own version wins, so that its details stay as they heard them."""
    stories = Story.objects.known_to(member, character).filter(key=checked_key(key, "story_key"))
    return stories.order_by(F("member").asc(nulls_last=True)).first()


def telling_history(story: Story, *, member: Member, now: datetime) -> TellingHistory:
    times = list(story.tellings.filter(member=member).values_list("told_at", flat=True))
    if not times:
        return TellingHistory("untold", 0, None)
    status: Status = "may_retell" if now - times[-1] >= RETELL_AFTER else "too_soon"
    return TellingHistory(status, len(times), times[-1])


def mark_told(story: Story, *, member: Member, now: datetime) -> None:
    Telling.objects.create(story=story, member=member, told_at=now)


def create_story(
    *, member: Member, character: Character, key: str, title: str, summary: str, details: list[str]
) -> Story:
    if not find_story(member=member, character=character, key=key):
        lines = "\n".join(" ".join(detail.split()) for detail in details if detail.strip())
        story, created = Story.objects.get_or_create(
            member=member,
            character=character,
            key=checked_key(key, "story_key"),
            defaults={"title": title, "summary": summary, "key_details": lines},
        )
        if created:
            return story
    raise Conflict(f"There is already a story {key}, and its details are fixed. Recall it.")
