from datetime import datetime, timedelta

from django.conf import settings

from holistic.database.batches import change_by_key, delete_rows
from holistic.events.models import Delivery, Event
from holistic.events.sending import Sender
from holistic.jobs.periodic import continuous, periodic

continuous("webhooks", seconds=0)(Sender().step)


@periodic("events.prune", minutes=60)
def prune(now: datetime) -> None:
    """An event stays for as long as a delivery of it is still being tried."""
    old = Event.objects.filter(created_at__lt=now - timedelta(days=settings.HOLISTIC_KEEP_DAYS))
    settled = old.exclude(number=None).exclude(pk__in=Delivery.objects.waiting().values("event"))
    change_by_key(settled, delete_rows, size=200)
