"""Headlines from the feeds that staff configured. The model never chooses an address."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from html import unescape
from typing import Any

from django.utils.html import strip_tags
from pydantic import BaseModel

from holistic.errors import Problem
from holistic.outbound.fetch import fetch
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
            except (Problem, ValueError) as error:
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
    answer = fetch(url, seconds=FEED_SECONDS, max_bytes=MAX_FEED_BYTES, allow_private=True)
    if answer.status != 200:
        raise ValueError(f"its server answered {answer.status}")
    return io.BytesIO(answer.body)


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
