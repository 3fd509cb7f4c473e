from datetime import datetime

from holistic.jobs.periodic import continuous
from holistic.metrics.counting import save_counts


@continuous("metrics", seconds=10)
def save_requests(now: datetime) -> None:
    """The supervisor shares the web server's process. Workers save their own counts."""
    save_counts()
