from datetime import datetime, timedelta

from holistic.accounts.models import ApiKey
from holistic.api.models import IdempotencyRecord
from holistic.database.batches import delete_in_batches
from holistic.jobs.periodic import periodic

KEEP_ANSWERS = timedelta(hours=24)
# Until an expired link is deleted, Home tells the member's coach of it.
KEEP_LINKS = timedelta(days=14)


@periodic("api.prune", minutes=60)
def prune(now: datetime) -> None:
    delete_in_batches(IdempotencyRecord.objects.filter(created_at__lt=now - KEEP_ANSWERS), size=200)
    expired = ApiKey.objects.filter(expires_at__lt=now)
    delete_in_batches(expired.exclude(issued_by=None, expires_at__gt=now - KEEP_LINKS), size=200)
