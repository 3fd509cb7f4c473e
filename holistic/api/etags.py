"""Revisions as strong ETags."""

import re

from django.http import HttpResponseBase, HttpResponseNotModified
from django.utils.http import parse_etags
from rest_framework.request import Request

from holistic.errors import StaleRevision


def etag(identity: object, revision: int) -> str:
    return f'"{identity}.{revision}"'


def unless_cached(request: Request, response: HttpResponseBase) -> HttpResponseBase:
    """304 if `If-None-Match` has the answer's tag, even as weakened by a compressing proxy."""
    tag, cached = response.get("ETag"), parse_etags(request.headers.get("If-None-Match", ""))
    if tag and not {"*", tag, f"W/{tag}"}.isdisjoint(cached):
        return HttpResponseNotModified(headers={"ETag": tag})
    return response


def seen_revision(request: Request, identity: object) -> int | None:
    """The revision that `If-Match` names, or None when the caller set no condition.

    The function that makes the change compares it, under its lock.
    """
    header = request.headers.get("If-Match", "*").strip()
    if header == "*":
        return None
    ours = re.compile(rf'"{re.escape(str(identity))}\.(\d{{1,9}})"')
    revisions = [int(match[1]) for tag in parse_etags(header) if (match := ours.fullmatch(tag))]
    if not revisions:
        raise StaleRevision("If-Match does not name a revision of this resource. Fetch it again.")
    return max(revisions)
