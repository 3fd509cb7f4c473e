"""The API and its jobs in this process, so that no polling delay is measured."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import django

from benchmarks.harness.server import command, installation


class Caller:
    def __init__(self, key: str) -> None:
        from rest_framework.test import APIClient

        self.client = APIClient(headers={"Authorization": f"Bearer {key}", "Host": "localhost"})

    def post(self, path: str, body: dict[str, Any], form: str = "json") -> Any:
        response: Any = self.client.post(path, body, format=form)
        if response.status_code >= 300:
            raise RuntimeError(response.content)
        if response.status_code != 202:
            return response.json()
        self.run_jobs()
        job = self.client.get(response["Location"]).json()
        if job["status"] != "succeeded":
            raise RuntimeError(job["error"])
        return job["result"]

    def run_jobs(self) -> None:
        from holistic.jobs.models import Job
        from holistic.jobs.runner import run_next

        while run_next(Job.objects.all()):
            pass


@contextmanager
def django_here(**settings: str) -> Iterator[dict[str, str]]:
    """A new installation with no model. It takes over the process's environment."""
    with installation(DJANGO_SETTINGS_MODULE="holistic.settings", **settings) as env:
        os.environ.clear()
        os.environ.update(env)
        django.setup()
        yield env


@contextmanager
def in_this_process(**settings: str) -> Iterator[Caller]:
    with django_here(**settings) as env:
        yield Caller(command(env, "create_key", "benchmark"))
