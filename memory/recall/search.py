"""Finding what was said, by words and meaning together, with no call to a provider."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from holistic.accounts.models import Member
from holistic.llm import embeddings
from memory.models.messages import Message

MAX_QUERY = 2_000


@dataclass(frozen=True)
class Hit:
    message: Message
    score: float


@dataclass(frozen=True)
class RecallResult:
    hits: list[Hit]
    words_only: str | None = None
    """Why meaning played no part, if it played none."""


def recall(
    *,
    member: Member,
    query: str,
    now: datetime,
    limit: int = 10,
    since: datetime | None = None,
    exclude: Collection[int] = (),
) -> RecallResult:
    """The member's best messages for `query`, best first, leaving out the ids in `exclude`."""
    # These load numpy, which a process that never recalls can do without.
    from memory.recall import index_cache
    from memory.recall.ranking import scores
    from memory.recall.ranking.query import reads_as_english

    query = query[:MAX_QUERY]
    index = index_cache.index_for(member)
    if not index.size:
        return RecallResult([])
    words_only: str | None = "The embedding model reads only the Latin script."
    vector = None
    if reads_as_english(query):
        vectors, words_only = embeddings.embed([query]), embeddings.unavailable()
        vector = None if vectors is None else vectors[0]
    if not words_only and not index.has_vectors:
        words_only = "This member's messages have not been embedded yet."
    local_now = now.astimezone(member.zone)
    relevance = scores.gather(
        index, query, vector=vector, now=local_now, since=since, exclude=exclude
    )
    ranked = dict(scores.best(index, scores.weigh(relevance), limit))
    # Text comes from the database, never the cache, so a deleted message can't be served.
    found = {message.pk: message for message in Message.objects.filter(pk__in=ranked)}
    if len(found) < len(ranked):
        index_cache.cache.discard(member)
    hits = [
        Hit(found[pk], score)
        for pk, score in ranked.items()
        if pk in found and found[pk].member_id == member.pk
    ]
    return RecallResult(hits, words_only)
