from datetime import datetime, timedelta

from holistic.api.models import IdempotencyRecord
from holistic.jobs.periodic import periodic

KEEP_ANSWERS = timedelta(hours=24)


@periodic("api.prune", minutes=60)
def prune(now: datetime) -> None:
    IdempotencyRecord.objects.filter(created_at__lt=now - KEEP_ANSWERS).delete()
