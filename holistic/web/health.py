"""The readiness probe: whether the database takes writes."""

import os
import threading
import time
from dataclasses import dataclass, field

from django.core.files.base import ContentFile
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from holistic.api.problems import problem_response
from holistic.errors import Problem
from holistic.jobs.uploads import stored

# Larger than a usual write, so that it can't fit where those don't.
PROBE_BYTES = 128 * 1024
# The route needs no key, so calling it often must not cause more writes.
REUSE_SECONDS = 1
# The probe may fit in freed space while other tables can't grow, so real failures count too.
FAILED_WRITE_SECONDS = 10


@dataclass
class LastProbe:
    is_ready: bool = False
    known_until: float = 0
    probing: threading.Lock = field(default_factory=threading.Lock)


_last_probe = LastProbe()


def note_failed_write() -> None:
    _last_probe.is_ready, _last_probe.known_until = False, time.monotonic() + FAILED_WRITE_SECONDS


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    if not _is_ready():
        detail = "The database takes no writes: it is unreachable, not migrated, or out of room."
        return problem_response(Problem(detail, code="not_ready", status=503))
    return JsonResponse({"status": "ok"})


def _is_ready() -> bool:
    """While one caller probes, the others get the last answer, if there has been one."""
    state = _last_probe
    if state.probing.acquire(blocking=not state.known_until):
        try:
            if time.monotonic() >= state.known_until:
                state.is_ready = _takes_a_write()
                state.known_until = time.monotonic() + REUSE_SECONDS
        finally:
            state.probing.release()
    return state.is_ready


def _takes_a_write() -> bool:
    try:
        # A file that no job claims is committed, and then deleted.
        with stored(ContentFile(os.urandom(PROBE_BYTES))):
            return True
    except DatabaseError:
        return False
