"""Answering with a job's events. The web server sends those between the first and the last."""

from django.http import HttpResponse
from rest_framework.request import Request

from holistic.api.job_responses import JobResponse
from holistic.jobs.registry import KINDS
from holistic.web.event_stream import CONTENT_TYPE, EventStream, event
from holistic.web.exchange import exchange_of


def wants_stream(request: Request) -> bool:
    """`*/*` does not ask for one, and a caller who prefers JSON gets JSON."""
    is_named = CONTENT_TYPE in request.headers.get("Accept", "").lower()
    return (
        is_named and request.get_preferred_type([CONTENT_TYPE, "application/json"]) == CONTENT_TYPE
    )


def as_stream(request: Request, response: JobResponse) -> HttpResponse | None:
    """None unless the caller asks for a stream, and the job has one."""
    job, body, exchange = response.job, response.data, exchange_of(request)
    show = KINDS[job.kind].shown if job.kind in KINDS else None
    if show is None or not wants_stream(request):
        return None
    stream = exchange.stream or EventStream(job.pk)
    if job.ended or exchange.has_waited:
        events = stream.catch_up(show(body["result"])) if body["result"] else b""
        events += event("done", body)
    else:
        exchange.stream = stream
        # Someone who may be at risk is not kept waiting for the model.
        events = event("safety", body["safety"]) if body.get("safety") else b""
    # The last header stops nginx from gathering the events.
    headers = {
        "Location": response["Location"],
        "Cache-Control": "no-store",
        "X-Accel-Buffering": "no",
    }
    return HttpResponse(events, content_type=f"{CONTENT_TYPE}; charset=utf-8", headers=headers)
