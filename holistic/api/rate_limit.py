"""The rate limit, which each web process applies to each key."""

import threading
from typing import Any

from django.conf import settings
from django.core.cache import caches
from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle

from holistic.accounts.models import ApiKey
from holistic.web.exchange import exchange_of

_counting = threading.Lock()


class KeyThrottle(SimpleRateThrottle):
    cache = caches["rate_limit"]

    def get_rate(self) -> str | None:
        return None if settings.HOLISTIC_RATE_LIMIT == "off" else str(settings.HOLISTIC_RATE_LIMIT)

    def get_cache_key(self, request: Request, view: Any) -> str | None:
        if isinstance(request.auth, ApiKey) and not exchange_of(request).is_repeat:
            return request.auth.digest
        return None

    def allow_request(self, request: Request, view: Any) -> bool:
        # DRF reads the count and then writes it, so two threads at once would lose a request.
        with _counting:
            return super().allow_request(request, view)
