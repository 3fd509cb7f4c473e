"""Asks a calendar's server what it has now. It makes no query, so any thread may call it."""

import re
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

from django.utils import timezone

from holistic.errors import Problem
from holistic.outbound.fetch import Answer, FetchFailed, fetch
from holistic.outbound.sealing import unseal
from routines.calendars.ics_scanner import MAX_BYTES
from routines.models.subscriptions import LONGEST_VALIDATOR, Subscription

_GONE = "The address may have been reset, or the calendar is no longer shared."
_ADVICE = {401: _GONE, 403: _GONE, 404: _GONE, 410: _GONE}


@dataclass(frozen=True)
class Download:
    asked_at: datetime
    seconds: float = 0
    content: bytes | None = None
    """None if the calendar is as it was, or could not be had."""
    fingerprint: str = ""
    etag: str = ""
    last_modified: str = ""
    problem: Problem | None = None


def download(subscription: Subscription, seconds: float) -> Download:
    now, known = timezone.now(), subscription.fingerprint
    try:
        answer = _ask(subscription, seconds)
    except Problem as problem:
        return Download(now, (timezone.now() - now).total_seconds(), problem=problem)
    took = (timezone.now() - now).total_seconds()
    if answer.status == 304:
        return Download(now, took, None, known, subscription.etag, subscription.last_modified)
    found = fingerprint(answer.body)
    etag, last_modified = (_validator(answer, name) for name in ("ETag", "Last-Modified"))
    return Download(now, took, None if found == known else answer.body, found, etag, last_modified)


def fingerprint(content: bytes) -> str:
    """A digest that ignores DTSTAMP, and the order of events and of their lines.

    Some servers write the time of the request into every event, and keep no order.
    """
    unfolded = content.replace(b"\r\n", b"\n").replace(b"\n ", b"").replace(b"\n\t", b"")
    parts = re.split(rb"\n(?:BEGIN|END):VEVENT", re.sub(rb"\nDTSTAMP[:;].*", b"", unfolded))
    digests = (sha256(b"\n".join(sorted(part.split(b"\n", 5_000)))).digest() for part in parts)
    return sha256(b"".join(sorted(digests))).hexdigest()


def _ask(subscription: Subscription, seconds: float) -> Answer:
    if (url := unseal(subscription.sealed_url)) is None:
        raise FetchFailed("The server's secret key has changed. Enter the address again.")
    asked = {"If-None-Match": subscription.etag, "If-Modified-Since": subscription.last_modified}
    conditions = {name: value for name, value in asked.items() if value}
    headers = {"Accept": "text/calendar, */*;q=0.5", **conditions}
    answer = fetch(url, seconds=seconds, max_bytes=MAX_BYTES, headers=headers)
    if answer.status == 200 or (answer.status == 304 and conditions):
        return answer
    advice = _ADVICE.get(answer.status, "")
    raise FetchFailed(f"The calendar's server answered {answer.status}. {advice}".strip())


def _validator(answer: Answer, name: str) -> str:
    value = answer.headers.get(name, "")
    return value if len(value) <= LONGEST_VALIDATOR and value.isprintable() else ""
