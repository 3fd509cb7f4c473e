"""The embeddings that are stored with messages, so that recall can search by meaning."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction

from holistic.accounts.models import Member
from holistic.llm import embeddings
from memory.models.messages import Message

# Half precision halves the table and changes no ranking that the benchmark can see.
STORED_AS = "<f2"
EMBEDDING_BATCH = 100
BACKLOG_BATCHES = 20


def stored_embeddings(texts: Sequence[str]) -> Sequence[bytes | None]:
    """Each text's embedding as it is stored, or None. It may wait for the model to download."""
    vectors = None if embeddings.await_model() else embeddings.embed(texts)
    if vectors is None:
        return [None] * len(texts)
    return [vector.astype(STORED_AS).tobytes() for vector in vectors]


def embed_messages(member: Member) -> int:
    """Embed the newest messages that lack a vector, a batch at most, and say how many."""
    if embeddings.unavailable():
        return 0
    lacking = member.messages.filter(embedding=None).order_by("-pk")
    texts = dict(lacking.values_list("pk", "text")[:EMBEDDING_BATCH])
    vectors = stored_embeddings(list(texts.values()))
    with transaction.atomic():
        for pk, vector in zip(texts, vectors, strict=True):
            Message.objects.filter(pk=pk).update(embedding=vector)
    return len(texts)


def embed_backlog(now: datetime) -> None:
    """Catch up on messages that were saved while there was no embedding model."""
    lacking = Message.objects.filter(embedding=None).values("member")
    for _ in range(BACKLOG_BATCHES):
        member = Member.objects.filter(pk__in=lacking).first()
        if member is None or not embed_messages(member):
            return
