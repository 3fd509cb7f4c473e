"""What this app holds about a member. Backstory that staff promoted has no member, and stays."""

from holistic.accounts.models import Member
from holistic.privacy.declarations import PersonalData
from memory import models


def _drop_index(member: Member) -> None:
    from memory.recall import index_cache  # It loads numpy.

    index_cache.cache.discard(member)


PERSONAL_DATA = [
    PersonalData(
        "messages",
        models.Message,
        order=["sent_at"],
        omit=["embedding"],
        after_erasure=_drop_index,
    ),
    PersonalData("facts", models.Fact, omit=["key_match", "value_match"]),
    PersonalData(
        "forgotten_facts",
        models.ForgottenFact,
        omit=["key_mark", "value_marks"],
        called="marks that keep a fact forgotten",
    ),
    PersonalData("checklist", models.ChecklistItem, called="checklist items"),
    PersonalData("chats", models.Chat, add=["character__name"], called="chat settings"),
    PersonalData("turns", models.Turn, order=["started_at"], called="chat turns"),
    PersonalData(
        "attachments",
        models.Attachment,
        "turn__member",
        order=["turn__started_at"],
        batch=1,
        called="pictures and recordings",
    ),
    PersonalData("almost_moments", models.AlmostMomentUse),
    PersonalData(
        "character_facts", models.CharacterFact, called="what the character said about itself"
    ),
    PersonalData("arcs", models.Arc, called="the character's story arcs"),
    PersonalData("arc_events", models.ArcEvent, "arc__member"),
    PersonalData("stories", models.Story, called="the character's stories"),
    PersonalData("story_tellings", models.Telling, add=["story__title"]),
    PersonalData("relationships", models.Relationship, called="the character's relationships"),
    PersonalData("relationship_events", models.RelationshipEvent, "relationship__member"),
]
