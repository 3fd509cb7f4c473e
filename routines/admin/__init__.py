from routines.admin import (
    activities,
    archetypes,
    calendars,
    constraints,
    plans,
    profiles,
    readiness,
    sleep,
    term_groups,
)

__all__ = [
    "activities",
    "archetypes",
    "calendars",
    "constraints",
    "plans",
    "profiles",
    "readiness",
    "sleep",
    "term_groups",
]
