from memory.models.facts import Fact, ForgottenFact
from memory.models.messages import Message

__all__ = ["Fact", "ForgottenFact", "Message"]
