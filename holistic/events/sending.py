"""Making deliveries, as Standard Webhooks describes. Each is made at least once."""

import logging
import random
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from queue import Empty, SimpleQueue

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from rest_framework.renderers import JSONRenderer
from standardwebhooks.webhooks import Webhook as Signer

from holistic.errors import Problem
from holistic.events.models import Delivery, Webhook
from holistic.events.numbering import number_events
from holistic.events.schemas import AppEventSchema
from holistic.outbound.fetch import fetch
from holistic.outbound.sealing import unseal

ANSWER_SECONDS = 15
# A delivery whose sender was killed is due again after this.
CLAIM = timedelta(seconds=ANSWER_SECONDS + 5)
AT_ONCE_FOR_A_WEBHOOK = 8
LOOK_SECONDS = 0.25
HOUR = 3600
RETRY_SECONDS = (2, 10, 60, 300, 1800, HOUR, 2 * HOUR, 4 * HOUR, 8 * HOUR, 10 * HOUR)
KEY_CHANGED = "Its secret can't be read, because HOLISTIC_SECRET_KEY has changed. Add it again."

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Attempt:
    words: str
    status: int = 0
    retry_after: int = 0


class Sender:
    """One thread uses the database. Each request has another, so none waits for a slow one."""

    def __init__(self) -> None:
        self.on_their_way: Counter[int] = Counter()
        self._ended: SimpleQueue[tuple[Delivery, Attempt]] = SimpleQueue()

    def step(self, now: datetime) -> None:
        """Start what is due, and store the outcomes that come in the next moment."""
        started, has_more = time.thread_time(), number_events()
        due = Delivery.objects.filter(webhook=OuterRef("pk"), next_try_at__lte=timezone.now())
        for webhook in Webhook.objects.filter(Exists(due), is_active=True):
            for delivery in _claim(webhook, AT_ONCE_FOR_A_WEBHOOK - self.on_their_way[webhook.pk]):
                threading.Thread(target=self._send, args=[delivery], daemon=True).start()
                self.on_their_way[webhook.pk] += 1
        ended = []
        with suppress(Empty):
            ended.append(self._ended.get(timeout=0 if has_more else LOOK_SECONDS))
            while True:
                ended.append(self._ended.get_nowait())
        self.on_their_way -= Counter(delivery.webhook_id for delivery, _ in ended)
        for delivery, outcome in ended:
            _store(delivery, outcome, timezone.now())
        # A backlog must leave the interpreter, and SQLite's lock, to requests half of the time.
        time.sleep(time.thread_time() - started)

    def _send(self, delivery: Delivery) -> None:
        try:
            outcome = _post(delivery)
        except Problem as problem:
            outcome = Attempt(problem.detail)
        except Exception:
            logger.exception("%s crashed", delivery)
            outcome = Attempt("An unexpected error, which the server's log describes.")
        self._ended.put((delivery, outcome))


def _claim(webhook: Webhook, most: int) -> list[Delivery]:
    now = timezone.now()
    due = webhook.deliveries.filter(next_try_at__lte=now).order_by("next_try_at", "pk")
    if not most:
        return []
    with transaction.atomic():
        ids = list(due.select_for_update(skip_locked=True).values_list("pk", flat=True)[:most])
        claimed = webhook.deliveries.filter(pk__in=ids)
        claimed.update(next_try_at=now + CLAIM)
        return list(claimed.select_related("event__member").order_by("pk"))


def _post(delivery: Delivery) -> Attempt:
    if (secret := unseal(delivery.webhook.sealed_secret)) is None:
        return Attempt(KEY_CHANGED)
    body = JSONRenderer().render(AppEventSchema.dump(delivery.event))
    name, now = str(delivery.event.number), timezone.now()
    headers = {
        "Content-Type": "application/json",
        "webhook-id": name,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(secret).sign(name, now, body.decode()),
    }
    url = delivery.webhook.url
    answer = fetch(url, seconds=ANSWER_SECONDS, max_bytes=0, headers=headers, body=body)
    wait = answer.headers.get("Retry-After", "")
    seconds = min(int(wait[:9]), HOUR) if wait.isdecimal() else 0
    return Attempt(f"The receiver answered {answer.status}.", answer.status, seconds)


def _store(delivery: Delivery, outcome: Attempt, now: datetime) -> None:
    status, next_try_at = Delivery.Status.PENDING, None
    if outcome.status // 100 == 2:
        status = Delivery.Status.DELIVERED
    elif delivery.tries >= len(RETRY_SECONDS):
        status = Delivery.Status.FAILED
    else:
        # Deliveries that failed together must not come back together.
        wait = RETRY_SECONDS[delivery.tries] * random.uniform(1, 1.2)
        next_try_at = now + timedelta(seconds=max(wait, outcome.retry_after))
    # If its time has changed, staff have resent it or another sender has taken it over.
    Delivery.objects.filter(pk=delivery.pk, next_try_at=delivery.next_try_at).update(
        status=status,
        tries=delivery.tries + 1,
        next_try_at=next_try_at,
        last_try_at=now,
        outcome=outcome.words,
    )
    if outcome.status == 410:
        Webhook.objects.filter(pk=delivery.webhook_id, url=delivery.webhook.url).update(
            is_active=False
        )
