from django.utils import timezone
from rest_framework.test import APIClient

from holistic.accounts.keys import create_key
from holistic.jobs.models import Job
from holistic.jobs.runner import run_next


def run_jobs(*, early=False):
    """Run every queued job in this process. With `early`, delayed ones too."""
    while True:
        if early:
            Job.objects.filter(due_at__gt=timezone.now()).update(due_at=timezone.now())
        if run_next(Job.objects.all()) is None:
            return


class Api(APIClient):
    """A client with a key of its own: `Api()`, `Api(member=ada)`, `Api(read_only=True)`."""

    def __init__(self, **options):
        super().__init__()
        self.key, self.secret = create_key(**{"name": "tests", **options})
        self.credentials(HTTP_AUTHORIZATION=f"Bearer {self.secret}")

    def job(self, path, data=None, **options):
        """POST to a job route, run the queue, and return the job's body."""
        response = self.post(path, data, **options)
        assert response.status_code == 202, response.content
        run_jobs()
        return self.get(response["Location"]).json()
