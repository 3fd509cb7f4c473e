"""What this app holds about a member. Lore that staff promoted has no member, and stays."""

from holistic.accounts.models import Member
from holistic.privacy.declarations import Holding
from memory import models


def _drop_index(member: Member) -> None:
    from memory import indexes  # It loads numpy.

    indexes.cache.discard(member)


HOLDINGS = [
    Holding(
        "messages",
        models.Message,
        order=["sent_at"],
        omit=["embedding"],
        after_erasure=_drop_index,
    ),
    Holding("facts", models.Fact, omit=["key_match", "value_match"]),
    Holding("forgotten_facts", models.ForgottenFact, omit=["key_mark", "value_marks"]),
    Holding("checklist", models.ChecklistItem),
    Holding("chats", models.Chat, add=["character__name"]),
    Holding("turns", models.Turn, order=["started_at"]),
    Holding("attachments", models.Attachment, "turn__member", order=["turn__started_at"], batch=1),
    Holding("almost_moments", models.AlmostMomentUse),
    Holding("character_facts", models.CharacterFact),
    Holding("arcs", models.Arc),
    Holding("arc_events", models.ArcEvent, "arc__member"),
    Holding("stories", models.Story),
    Holding("story_tellings", models.Telling, add=["story__title"]),
    Holding("relationships", models.Relationship),
    Holding("relationship_events", models.RelationshipEvent, "relationship__member"),
]
