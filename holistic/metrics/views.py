"""The page that Prometheus reads. Any server gives the figures of the whole installation."""

import json
from collections.abc import Iterator
from typing import get_args

from django.conf import settings
from django.db.models import Count, Min
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from holistic.alerts.models import Alert, Kind
from holistic.api.problems import problem_response
from holistic.errors import Problem
from holistic.events.models import Delivery
from holistic.jobs.models import Job, Status
from holistic.jobs.registry import Queue
from holistic.metrics.counting import COUNTED, save_counts
from holistic.metrics.models import Total


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.HOLISTIC_METRICS_TOKEN:
        raise Http404
    expected = f"Bearer {settings.HOLISTIC_METRICS_TOKEN}"
    if not constant_time_compare(request.headers.get("Authorization", ""), expected):
        detail = "Send HOLISTIC_METRICS_TOKEN as `Authorization: Bearer TOKEN`."
        refusal = problem_response(Problem(detail, code="not_authenticated", status=401))
        refusal["WWW-Authenticate"] = "Bearer"
        return refusal
    save_counts()
    return HttpResponse(generate_latest(Installation()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class Installation(Collector):
    def collect(self) -> list[Metric]:
        return [*_totals(), *_queues(), _alerts()]


def _totals() -> list[Metric]:
    families = {f.name: Metric(f.name, f.documentation, f.type) for f in COUNTED.collect()}
    samples = []
    for total in Total.objects.all():
        family, name, labels = json.loads(total.series)
        # The format wants a histogram's samples together, and its buckets rising.
        others = [value for label, value in labels.items() if label != "le"]
        samples.append((family, others, name, float(labels.get("le", 0)), labels, total.value))
    for family, _, name, _, labels, value in sorted(samples):
        if family in families:
            families[family].add_sample(name, labels, value)
    return list(families.values())


def _queues() -> Iterator[Metric]:
    now = timezone.now()
    jobs = Gauge("holistic_jobs", "Jobs that are due or running.", labels=["queue", "status"])
    waits = Gauge(
        "holistic_queue_wait_seconds", "The longest wait for a free worker.", labels=["queue"]
    )
    for queue in get_args(Queue):
        due = Job.objects.filter(queue=queue, due_at__lte=now)
        for status in (Status.QUEUED, Status.RUNNING):
            jobs.add_metric([queue, status], due.filter(status=status).count())
        since = due.runnable(now).aggregate(first=Min("waiting_since"))["first"] or now
        waits.add_metric([queue], max((now - since).total_seconds(), 0))
    yield from (jobs, waits)
    waiting = Delivery.objects.waiting().count()
    yield Gauge("holistic_webhook_deliveries_pending", "Deliveries still to be made.", waiting)


def _alerts() -> Metric:
    counts = dict(Alert.objects.open().values_list("kind").annotate(Count("pk")))
    alerts = Gauge("holistic_open_alerts", "Alerts that wait for a person.", labels=["kind"])
    for kind in Kind.values:
        alerts.add_metric([kind], counts.get(kind, 0))
    return alerts
