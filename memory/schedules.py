"""The chores that keep facts and recall up to date."""

from datetime import datetime

from holistic.accounts.models import Member
from holistic.jobs.periodic import periodic
from memory.facts import forgotten
from memory.facts.extraction_job import queue_extractions
from memory.messages.editing import index_messages
from memory.models.messages import Message

EMBEDDING_BATCHES_A_RUN = 20

periodic("memory.queue_extractions", minutes=1)(queue_extractions)
periodic("memory.prune_forgotten", minutes=60)(forgotten.prune)


@periodic("memory.embed_backlog", minutes=5)
def embed_backlog(now: datetime) -> None:
    """Catch up on messages that were saved while there was no embedding model."""
    lacking = Message.objects.filter(embedding=None).values("member")
    for _ in range(EMBEDDING_BATCHES_A_RUN):
        member = Member.objects.filter(pk__in=lacking).first()
        if member is None or not index_messages(member):
            return
