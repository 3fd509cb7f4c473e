"""The rate limit: a count for each key, in fixed windows, in each web process."""

import threading
import time

from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from holistic.accounts.models import ApiKey
from holistic.web.exchange import exchange_of

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


class KeyThrottle(BaseThrottle):
    """DRF's own throttle copies one timestamp per earlier request on every request."""

    _lock = threading.Lock()
    _windows: dict[str, tuple[float, int]] = {}
    _wait = 0.0

    def allow_request(self, request: Request, view: object) -> bool:
        if settings.HOLISTIC_RATE_LIMIT == "off" or not isinstance(request.auth, ApiKey):
            return True
        if exchange_of(request).is_repeat:
            return True
        most, _, period = settings.HOLISTIC_RATE_LIMIT.partition("/")
        now = time.monotonic()
        with self._lock:
            ends, used = self._windows.get(request.auth.digest, (0.0, 0))
            if now >= ends:
                ends, used = now + _SECONDS[period[0]], 0
            self._windows[request.auth.digest] = (ends, used + 1)
        self._wait = ends - now
        return used < int(most)

    def wait(self) -> float:
        return self._wait
