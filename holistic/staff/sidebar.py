"""The pages that staff use daily. The rest are under "All applications"."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse


class Link(NamedTuple):
    title: str
    icon: str
    url_name: str
    permission: str


def _list(title: str, icon: str, app: str, model: str) -> Link:
    return Link(title, icon, f"admin:{app}_{model}_changelist", f"{app}.view_{model}")


SECTIONS = {
    "Coaching": [
        _list("Alerts", "notifications", "alerts", "alert"),
        _list("Members", "group", "accounts", "member"),
        _list("Programmes", "stairs", "routines", "programme"),
        _list("Plans", "calendar_today", "routines", "plan"),
        _list("Calendars", "sync", "routines", "subscription"),
        _list("Activities", "directions_walk", "routines", "activity"),
        _list("Constraints", "block", "routines", "memberconstraint"),
        _list("Terms", "dictionary", "routines", "term"),
        _list("Readiness rules", "flag", "routines", "readinessrule"),
        _list("Characters", "face", "memory", "character"),
        Link("Try the character", "forum", "admin:memory_practice", "memory.add_turn"),
    ],
    "Formulas": [
        _list("Seeds", "function", "formulas", "seed"),
        _list("Datasets", "table", "formulas", "dataset"),
        _list("Runs", "play_circle", "formulas", "run"),
        _list("Verdicts", "gavel", "formulas", "verdict"),
        _list("Labelling queue", "label", "formulas", "reading"),
    ],
    "Administration": [
        Link("Operations", "monitoring", "admin:operations", "jobs.view_job"),
        _list("Jobs", "manufacturing", "jobs", "job"),
        _list("Helplines", "call", "safety", "helplines"),
        _list("Crisis replies", "support", "safety", "wording"),
        _list("Referrals", "tag", "safety", "referralcount"),
        _list("Staff", "badge", "accounts", "user"),
        _list("API keys", "key", "accounts", "apikey"),
        _list("Webhooks", "webhook", "events", "webhook"),
    ],
}


def navigation(request: HttpRequest) -> list[dict[str, Any]]:
    sections = {
        title: [
            {"title": entry.title, "icon": entry.icon, "link": reverse(entry.url_name)}
            for entry in entries
            if request.user.has_perm(entry.permission)
        ]
        for title, entries in SECTIONS.items()
    }
    home = {"title": "Home", "icon": "home", "link": reverse("admin:index")}
    return [{"title": title, "items": items} for title, items in {"": [home], **sections}.items()]
