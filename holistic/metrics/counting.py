"""Counting in memory, and adding the counts to totals that all processes and machines share.

No label may hold a value that a caller chose, such as a member's id.
"""

import json
import threading
from contextlib import suppress

from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import F
from django.urls import Resolver404, resolve
from prometheus_client import CollectorRegistry, Counter, Histogram

from holistic.metrics.models import Total

COUNTED = CollectorRegistry()
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

_requests = Counter(
    "holistic_requests", "Requests answered.", ["method", "route", "status"], registry=COUNTED
)
_request_seconds = Histogram(
    "holistic_request_seconds",
    "Time until an answer began, with any upload and any wait that the caller asked for.",
    ["route"],
    buckets=[0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60],
    registry=COUNTED,
)
_calls = Counter(
    "holistic_model_calls",
    "Requests to a model.",
    ["purpose", "model", "outcome"],
    registry=COUNTED,
)
_tokens = Counter(
    "holistic_model_tokens", "Tokens used.", ["purpose", "model", "direction"], registry=COUNTED
)
_call_seconds = Histogram(
    "holistic_model_call_seconds",
    "Time that a model took.",
    ["purpose"],
    buckets=[0.25, 1, 2.5, 5, 10, 30, 60, 120],
    registry=COUNTED,
)
_saved: dict[str, float] = {}
_saving = threading.Lock()


def count_request(method: str, path: str, status: int, seconds: float) -> None:
    """The route is its pattern, so an id or a secret in the path goes no further."""
    route = "other"
    with suppress(Resolver404):
        route = f"/{resolve(path).route}"
    _requests.labels(method if method in _METHODS else "other", route, status).inc()
    _request_seconds.labels(route).observe(seconds)


def count_model_call(
    purpose: str, model: str, outcome: str, seconds: float, tokens: tuple[int, int]
) -> None:
    _calls.labels(purpose, model, outcome).inc()
    _call_seconds.labels(purpose).observe(seconds)
    for direction, count in zip(("input", "output"), tokens, strict=True):
        _tokens.labels(purpose, model, direction).inc(max(count, 0))


def save_counts() -> None:
    """Add what this process has counted since last time. If the database is away, it keeps."""
    with _saving, suppress(DatabaseError):
        now = {
            json.dumps([family.name, sample.name, sample.labels], sort_keys=True): sample.value
            for family in COUNTED.collect()
            for sample in family.samples
            if not sample.name.endswith("_created")
        }
        # Every process takes the rows in one order, so none deadlocks.
        if changed := sorted(series for series in now if now[series] != _saved.get(series)):
            with transaction.atomic():
                new = [Total(series) for series in changed if series not in _saved]
                Total.objects.bulk_create(new, ignore_conflicts=True)
                for series in changed:
                    if more := now[series] - _saved.get(series, 0):
                        Total.objects.filter(pk=series).update(value=F("value") + more)
            _saved.update(now)
