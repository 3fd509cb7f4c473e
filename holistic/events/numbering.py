"""Numbering events after they commit, so that a cursor misses none.

A row's own key is taken when it is inserted, so on PostgreSQL a lower one can commit later. Here
only committed rows are seen, and one numbering commits before the next begins.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from holistic.events.models import Delivery, Event, EventCounter, Webhook

BATCH = 100


@contextmanager
def numbering_lock() -> Iterator[EventCounter]:
    """No writer of events takes it. Changes to webhooks do, since numbering reads those."""
    with transaction.atomic():
        yield EventCounter.objects.select_for_update().get_or_create(pk=1)[0]


def number_events() -> bool:
    """Number a batch, and queue its deliveries in the same transaction. True if more may wait."""
    waiting = Event.objects.filter(number=None).order_by("pk")
    if not waiting.exists():
        return False
    with numbering_lock() as counter:
        # A locked row is being erased. Waiting for it could deadlock.
        events = list(waiting.select_for_update(skip_locked=True).defer("data")[:BATCH])
        for event in events:
            event.number = counter.last = counter.last + 1
        Event.objects.bulk_update(events, ["number"])
        counter.save()
        Delivery.objects.bulk_create(
            Delivery(webhook=webhook, event=event)
            for webhook in Webhook.objects.filter(is_active=True)
            for event in events
            if webhook.wants(event)
        )
    return len(events) == BATCH
