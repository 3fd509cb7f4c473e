"""Each member's recall index, cached in the process and checked against the database at each use.

Message ids only grow and words never change, so a count and the highest id show any change that
any process made.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from datetime import datetime

import numpy as np
from django.db.models import Count, Max, QuerySet

from holistic.accounts.models import Member
from memory.messages.embeddings import STORED_AS
from memory.models.messages import Message
from memory.recall.ranking.index import Floats, Index, IndexedMessage

MAX_CACHE_BYTES = 128 * 2**20
# This allows for the Python objects around an index's arrays.
_OVERHEAD_BYTES = 4_096

Key = tuple[int, datetime]


class IndexCache:
    """When the cache is full, the indexes that were used least recently are dropped.

    The latest index that is too large for the whole cache is kept separately, because each search
    needs it in memory anyway and it would take seconds to build again.
    """

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.nbytes = 0
        self._indexes: OrderedDict[Key, Index] = OrderedDict()
        self._oversized: dict[Key, Index] = {}
        self._lock = threading.RLock()

    def get(self, member: Member) -> Index | None:
        key = _key(member)
        with self._lock:
            if key not in self._indexes:
                return self._oversized.get(key)
            self._indexes.move_to_end(key)
            return self._indexes[key]

    def put(self, member: Member, index: Index) -> None:
        with self._lock:
            self.discard(member)
            if _size(index) > self.max_bytes:
                self._oversized = {_key(member): index}
                return
            self._indexes[_key(member)] = index
            self.nbytes += _size(index)
            while self.nbytes > self.max_bytes:
                self._drop(next(iter(self._indexes)))

    def discard(self, member: Member) -> None:
        self._drop(_key(member))

    def discard_erased(self) -> None:
        """Another process may have erased a member, and can't reach this cache."""
        with self._lock:
            held = {*self._indexes, *self._oversized}
        living = Member.objects.filter(pk__in=[pk for pk, _ in held])
        for key in held.difference(living.values_list("pk", "created_at")):
            self._drop(key)

    def _drop(self, key: Key) -> None:
        with self._lock:
            self._oversized.pop(key, None)
            if (index := self._indexes.pop(key, None)) is not None:
                self.nbytes -= _size(index)


cache = IndexCache(MAX_CACHE_BYTES)
# Many requests for one cold member must not each build, and hold, a copy.
_building = threading.Lock()


def index_for(member: Member) -> Index:
    messages = Message.objects.filter(member=member)
    state = messages.aggregate(size=Count("*"), last_id=Max("pk", default=0))
    index = cache.get(member)
    if index is None or (index.size, index.last_id) != (state["size"], state["last_id"]):
        with _building:
            cache.discard_erased()
            index = _catch_up(cache.get(member), messages.filter(pk__lte=state["last_id"]))
            cache.put(member, index)
    lacking = index.ids_without_vector
    if len(lacking) and messages.filter(embedding=None).count() != len(lacking):
        late = messages.filter(pk__range=(int(lacking.min()), int(lacking.max())))
        stored = late.exclude(embedding=None).values_list("pk", "embedding")
        index = index.with_vectors({pk: _vector(data) for pk, data in stored if data})
        cache.put(member, index)
    return index


def _catch_up(index: Index | None, messages: QuerySet[Message]) -> Index:
    """Read only the new messages, unless an older one has gone."""
    if index is None or messages.filter(pk__lte=index.last_id).count() != index.size:
        index = Index.empty()
    return index.extended(_to_index(messages.filter(pk__gt=index.last_id)))


def _to_index(messages: QuerySet[Message]) -> Iterator[IndexedMessage]:
    rows = messages.values_list("pk", "conversation", "speaker", "text", "sent_at", "embedding")
    for pk, conversation, speaker, text, sent_at, data in rows.iterator():
        yield IndexedMessage(
            pk, conversation, speaker, text, sent_at, _vector(data) if data else None
        )


def _vector(data: bytes | memoryview) -> Floats:
    return np.frombuffer(data, STORED_AS).astype(np.float32)


def _key(member: Member) -> Key:
    # A restored or rolled-back database can give an old id to a new member.
    return member.pk, member.created_at


def _size(index: Index) -> int:
    return index.nbytes + _OVERHEAD_BYTES
