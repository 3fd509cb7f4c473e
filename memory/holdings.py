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
    Holding(
        "forgotten_facts",
        models.ForgottenFact,
        omit=["key_mark", "value_marks"],
        called="marks that keep a fact forgotten",
    ),
    Holding("checklist", models.ChecklistItem, called="checklist items"),
    Holding("chats", models.Chat, add=["character__name"], called="chat settings"),
    Holding("turns", models.Turn, order=["started_at"], called="chat turns"),
    Holding(
        "attachments",
        models.Attachment,
        "turn__member",
        order=["turn__started_at"],
        batch=1,
        called="pictures and recordings",
    ),
    Holding("almost_moments", models.AlmostMomentUse),
    Holding("character_facts", models.CharacterFact, called="what the character said about itself"),
    Holding("arcs", models.Arc, called="the character's story arcs"),
    Holding("arc_events", models.ArcEvent, "arc__member"),
    Holding("stories", models.Story, called="the character's stories"),
    Holding("story_tellings", models.Telling, add=["story__title"]),
    Holding("relationships", models.Relationship, called="the character's relationships"),
    Holding("relationship_events", models.RelationshipEvent, "relationship__member"),
]
