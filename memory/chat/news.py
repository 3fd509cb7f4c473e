"""Headlines from the feeds that staff configured. The model never chooses an address."""

import io
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from html import unescape
from http.client import HTTPException
from typing import Any
from urllib.request import Request, urlopen

from django.utils.html import strip_tags
from pydantic import BaseModel

from holistic.errors import Problem
from holistic.text.sanitize import storable
from memory.models import NewsFeed

FEED_SECONDS = 5
MAX_FEED_BYTES = 5_000_000
HEADLINES_PER_FEED = 5


class Headline(BaseModel):
    title: str
    url: str | None
    source: str
    published_at: datetime | None


def fetch_headlines(feeds: Sequence[NewsFeed]) -> tuple[list[Headline], list[Problem]]:
    """The headlines of the feeds that answered, and a problem for each one that did not."""
    headlines: list[Headline] = []
    problems = []
    with ThreadPoolExecutor(8) as pool:
        for feed, reading in [(feed, pool.submit(_read, feed)) for feed in feeds]:
            try:
                headlines += reading.result()
            except (OSError, HTTPException, ValueError) as error:
                detail = f"The feed “{feed.name}” could not be read: {error}"
                problems.append(Problem(detail, code="feed_unavailable"))
    return headlines, problems


def _read(feed: NewsFeed) -> list[Headline]:
    import feedparser

    # A stream, because feedparser would open bytes that name a file.
    body = _download(feed.url)
    try:
        parsed = feedparser.parse(body)
    except (OverflowError, UnicodeError):
        raise ValueError("it refers to a character that does not exist") from None
    if not parsed.get("version"):
        raise ValueError("it is not RSS or Atom")
    titled = [entry for entry in parsed.entries if entry.get("title")]
    return [_headline(entry, feed.name) for entry in titled[:HEADLINES_PER_FEED]]


def _download(url: str) -> io.BytesIO:
    deadline = time.monotonic() + FEED_SECONDS
    body = io.BytesIO()
    request = Request(url, headers={"User-Agent": "Holistic"})
    with urlopen(request, timeout=FEED_SECONDS) as response:
        while chunk := response.read1(65536):
            body.write(chunk)
            if body.tell() > MAX_FEED_BYTES:
                raise ValueError(f"it is larger than {MAX_FEED_BYTES:,} bytes")
            if time.monotonic() > deadline:
                raise TimeoutError(f"it took more than {FEED_SECONDS} seconds")
    body.seek(0)
    return body


def _headline(entry: Any, source: str) -> Headline:
    title, link = entry.title[:1000], entry.get("link", "")
    if "html" in entry.title_detail.type:
        title = unescape(strip_tags(title))
    published = entry.get("published_parsed") or entry.get("updated_parsed")
    return Headline(
        title=" ".join(storable(title).split()),
        url=link if link.startswith(("http://", "https://")) and link.isprintable() else None,
        source=source,
        published_at=published and datetime(*published[:5], tzinfo=UTC),  # type: ignore[misc]
    )
