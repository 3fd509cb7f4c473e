from datetime import datetime, timedelta

from django.conf import settings

from holistic.jobs.periodic import periodic
from holistic.llm.models import ModelCall


@periodic("llm.prune", minutes=60)
def prune(now: datetime) -> None:
    cutoff = now - timedelta(days=settings.HOLISTIC_KEEP_DAYS)
    ModelCall.objects.filter(created_at__lt=cutoff).delete()
