from datetime import datetime, timedelta

from django.conf import settings

from holistic.database.batches import delete_in_batches
from holistic.jobs.periodic import periodic
from holistic.llm.models import ModelCall


@periodic("llm.prune", minutes=60)
def prune(now: datetime) -> None:
    cutoff = now - timedelta(days=settings.HOLISTIC_KEEP_DAYS)
    delete_in_batches(ModelCall.objects.filter(created_at__lt=cutoff), size=500)
