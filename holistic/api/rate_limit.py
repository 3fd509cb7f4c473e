"""The rate limit. All of a member's keys and tokens share one count."""

from typing import Any

from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from holistic.accounts.models import ApiKey
from holistic.api.request_counts import count_request
from holistic.web.exchange import exchange_of

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 24 * 3600}


class KeyThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        key, rate = request.auth, settings.HOLISTIC_RATE_LIMIT
        if rate == "off" or not isinstance(key, ApiKey) or exchange_of(request).is_repeat:
            return True
        most, _, period = rate.partition("/")
        # The counts outlive a restore, after which an id may be another member's.
        member = key.member
        caller = f"{member.pk}@{member.created_at.timestamp()}" if member else key.digest[:24]
        self._wait = count_request(caller, most=int(most), seconds=SECONDS[period[0]])
        return not self._wait

    def wait(self) -> float:
        return self._wait
