"""How an app shows its own rows in an alert: the member's words, and the one next action."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from django.http import HttpRequest
from django.utils.text import Truncator

from holistic.alerts.models import Alert

LONGEST_QUOTE = 400


@dataclass(frozen=True)
class Details:
    quote: str = ""
    action: str = ""
    """What the button says, such as "Set its limits"."""
    url: str = ""
    settles: bool = False
    """Whether the action closes the alert itself, so that no Resolve button is needed."""

    @property
    def short_quote(self) -> str:
        return Truncator(self.quote).chars(LONGEST_QUOTE)


Describe = Callable[[HttpRequest, list[Alert]], Mapping[str, Details]]
_SOURCES: dict[str, tuple[Describe, str]] = {}


def alert_source(name: str, *, permission: str) -> Callable[[Describe], Describe]:
    """Declare, in an app's admin, a function that gives details by `source_id`, in few queries.

    It leaves out a row that has been deleted. Staff who lack the permission see no details.
    """

    def declare(describe: Describe) -> Describe:
        _SOURCES[name] = (describe, permission)
        return describe

    return declare


def with_details(request: HttpRequest, alerts: Iterable[Alert]) -> list[tuple[Alert, Details]]:
    alerts = list(alerts)
    by_source = defaultdict(list)
    for alert in alerts:
        by_source[alert.source].append(alert)
    found = {
        name: describe(request, by_source[name])
        for name, (describe, permission) in _SOURCES.items()
        if name in by_source and request.user.has_perm(permission)
    }
    return [(a, found.get(a.source, {}).get(a.source_id, Details())) for a in alerts]
