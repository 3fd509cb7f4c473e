from memory.models.backstory import Arc, ArcEvent, CharacterFact, Story, Telling
from memory.models.character import AlmostMoment, AppLink, Character, NewsFeed, Person, VideoAction
from memory.models.chat import AlmostMomentUse, Attachment, Chat, Turn
from memory.models.checklist import ChecklistItem
from memory.models.facts import Fact, ForgottenFact
from memory.models.messages import Message
from memory.models.relationships import Relationship, RelationshipEvent

__all__ = [
    "AlmostMoment",
    "AlmostMomentUse",
    "AppLink",
    "Arc",
    "ArcEvent",
    "Attachment",
    "Character",
    "CharacterFact",
    "Chat",
    "ChecklistItem",
    "Fact",
    "ForgottenFact",
    "Message",
    "NewsFeed",
    "Person",
    "Relationship",
    "RelationshipEvent",
    "Story",
    "Telling",
    "Turn",
    "VideoAction",
]
