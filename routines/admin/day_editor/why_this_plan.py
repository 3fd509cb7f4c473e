"""Why this plan: its influences under headings, with links to the rows behind them."""

from typing import NamedTuple

from django.http import HttpRequest
from django.urls import reverse

from routines.plans.state import Influence, PlanState

HEADINGS = {
    "constraint": "Constraints",
    "verdict": "Verdicts",
    "fact": "What they have said",
    "preference": "Preferences",
    "behavior": "Behaviour",
    "check_in": "Check-ins",
    "sleep": "Sleep",
    "event": "Calendar",
}
SOURCES = {
    "constraint": ("memory", "fact"),
    "fact": ("memory", "fact"),
    "verdict": ("routines", "assessment"),
}


class Reasons(NamedTuple):
    kind: str
    heading: str
    linked: list[tuple[Influence, str]]


def reasons_for(request: HttpRequest, state: PlanState) -> list[Reasons]:
    groups: dict[str, Reasons] = {}
    for influence in state.influences:
        kind = influence.kind
        group = groups.setdefault(kind, Reasons(kind, HEADINGS.get(kind, "Other"), []))
        group.linked.append((influence, _link(request, influence)))
    return list(groups.values())


def _link(request: HttpRequest, influence: Influence) -> str:
    if not influence.ref or influence.kind not in SOURCES:
        return ""
    app, model = SOURCES[influence.kind]
    if not request.user.has_perm(f"{app}.view_{model}"):
        return ""
    return reverse(f"admin:{app}_{model}_change", args=[influence.ref])
