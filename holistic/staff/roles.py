"""The ready-made groups. Each migration sets them again, so they cover a release's new pages."""

from fnmatch import fnmatch
from typing import Any

from django.apps import AppConfig
from django.apps import apps as installed
from django.apps.registry import Apps
from django.contrib.auth.management import create_permissions

EVERYONE = ["accounts.view_member", "jobs.view_job", "llm.view_modelcall"]
COACH = [
    *EVERYONE,
    *("accounts.add_member", "accounts.change_member", "jobs.change_job"),
    *("alerts.*", "inbox.*", "safety.*", "routines.*", "memory.*", "formulas.view_*"),
]
ROLES = {
    "Coach": COACH,
    "Lead": [*COACH, "accounts.reach_all_members", "accounts.view_staffview"],
    "Analyst": [*EVERYONE, "jobs.change_job", "formulas.*"],
    "Viewer": [
        *EVERYONE,
        "alerts.view_*",
        "inbox.view_*",
        "safety.view_*",
        "routines.view_*",
        "memory.view_*",
        "formulas.view_*",
    ],
}
APPS = {pattern.partition(".")[0] for patterns in ROLES.values() for pattern in patterns}


def grant_roles(app_config: AppConfig, using: str, apps: Apps = installed, **signal: Any) -> None:
    """Give each role its share of one app's permissions."""
    label = app_config.label
    if label not in APPS:
        return
    try:
        groups, permissions = (
            apps.get_model("auth", name).objects.using(using) for name in ("Group", "Permission")
        )
    except LookupError:
        return  # Only some apps have been migrated.
    # Django's own receiver, which makes them, runs after this one.
    create_permissions(app_config, verbosity=0, using=using, apps=apps)
    offered = list(permissions.filter(content_type__app_label=label))
    for name, patterns in ROLES.items():
        granted = [
            permission
            for permission in offered
            if any(fnmatch(f"{label}.{permission.codename}", pattern) for pattern in patterns)
        ]
        group, _ = groups.get_or_create(name=name)
        group.permissions.remove(*set(offered).difference(granted))
        group.permissions.add(*granted)
