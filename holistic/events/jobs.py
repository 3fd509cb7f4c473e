from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Max, Min

from holistic.database.batches import change_by_key, delete_rows
from holistic.events.models import Delivery, Event, EventCounter
from holistic.events.sending import Sender
from holistic.jobs.periodic import continuous, periodic

continuous("webhooks", seconds=0)(Sender().step)


@periodic("events.prune", minutes=60)
def prune(now: datetime) -> None:
    """The lowest ids go, up to the first event whose delivery is still being tried."""
    old = Event.objects.filter(created_at__lt=now - timedelta(days=settings.HOLISTIC_KEEP_DAYS))
    if needed := Delivery.objects.waiting().aggregate(first=Min("event__number"))["first"]:
        old = old.filter(number__lt=needed)
    if last := old.aggregate(last=Max("number"))["last"]:
        EventCounter.objects.filter(pruned__lt=last).update(pruned=last)
        change_by_key(Event.objects.filter(number__lte=last), delete_rows, size=200)
