from datetime import datetime, timedelta

from holistic.jobs.periodic import periodic
from holistic.staff.models import Submission

KEPT_FOR = timedelta(hours=24)


@periodic("staff.prune_submissions", minutes=60)
def prune_submissions(now: datetime) -> None:
    Submission.objects.filter(created_at__lt=now - KEPT_FOR).delete()
