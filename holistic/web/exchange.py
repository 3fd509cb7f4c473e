"""What a view and the web server tell each other, so that no view ever waits for a client."""

from dataclasses import dataclass
from uuid import UUID

from django.http import HttpRequest

from holistic.web.event_stream import EventStream

KEY = "holistic.exchange"


@dataclass
class Exchange:
    """One request. Django may see it three times: with no body, with it, and after a wait."""

    body_bytes: int = 0
    """As declared or, for a chunked body, as received so far."""
    is_body_unread: bool = False
    is_repeat: bool = False
    """Django has seen this request before, and has counted it against the rate limit."""
    has_waited: bool = False
    retry_after: int | None = None
    """Set by Django if the key is past its rate limit, and handed back with the body."""

    read_up_to: int | None = None
    """Set by Django, which will be asked again once the body is in."""
    wait_for: tuple[UUID, int] | None = None
    """Set by Django: a job and some seconds. It will then be asked for that job."""
    stream: EventStream | None = None
    """Set by Django, whose answer is then only the start. It is asked again for the end."""


def exchange_of(request: HttpRequest) -> Exchange:
    """Another server, such as a test's, has read the body already and does no waiting."""
    exchange: Exchange | None = request.META.get(KEY)
    return exchange or Exchange(body_bytes=int(request.META.get("CONTENT_LENGTH") or 0))
