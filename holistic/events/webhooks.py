"""Adding, changing and deleting webhooks, and sending their deliveries again."""

import secrets
from base64 import b64encode
from collections.abc import Sequence
from datetime import datetime

from django.conf import settings
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from holistic.database.batches import change_by_key
from holistic.errors import Invalid
from holistic.events.models import Delivery, Webhook
from holistic.events.numbering import numbering_lock
from holistic.outbound.addresses import AddressRefused, check_url
from holistic.outbound.sealing import seal

MAX_WEBHOOKS = 20


def check_webhook(*, url: str | None, is_new: bool) -> None:
    """The address is checked again at each delivery, once its name has been resolved."""
    if is_new and Webhook.objects.count() >= MAX_WEBHOOKS:
        raise Invalid({"url": f"There can be at most {MAX_WEBHOOKS} webhooks."})
    try:
        if url is not None:
            check_url(url, allow_private=settings.HOLISTIC_ALLOW_PRIVATE_URLS)
    except AddressRefused as refusal:
        raise Invalid({"url": refusal.detail}) from None


def add_webhook(
    *, url: str, events: Sequence[str] = (), is_active: bool = True
) -> tuple[Webhook, str]:
    """The webhook and its secret. It gets the events that happen from now on."""
    secret = f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"
    with numbering_lock():
        check_webhook(url=url, is_new=True)
        webhook = Webhook.objects.create(
            url=url, events=_each_once(events), is_active=is_active, sealed_secret=seal(secret)
        )
    return webhook, secret


def change_webhook(
    *,
    webhook: Webhook,
    url: str | None = None,
    events: Sequence[str] | None = None,
    is_active: bool | None = None,
) -> Webhook:
    """Deliveries that are waiting go to the new address."""
    check_webhook(url=url, is_new=False)
    given = {"url": url, "events": events and _each_once(events), "is_active": is_active}
    with numbering_lock():
        row = Webhook.objects.filter(pk=webhook.pk)
        row.update(**{name: value for name, value in given.items() if value is not None})
        return get_object_or_404(row)


def _each_once(events: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(events))


def delete_webhook(*, webhook: Webhook) -> None:
    with numbering_lock():
        webhook.delete()


def resend(deliveries: QuerySet[Delivery], now: datetime) -> None:
    """Each is tried at once, and then has its day of retries again."""
    afresh = {"status": Delivery.Status.PENDING, "tries": 0, "next_try_at": now}
    change_by_key(deliveries, lambda some: some.update(**afresh), size=500)
