from routines.admin import (
    activities,
    archetypes,
    calendars,
    constraints,
    home_panels,
    member_panels,
    plans,
    profiles,
    readiness,
    sleep,
    terms,
    upload_panel,
)

__all__ = [
    "activities",
    "archetypes",
    "calendars",
    "constraints",
    "home_panels",
    "member_panels",
    "plans",
    "profiles",
    "readiness",
    "sleep",
    "terms",
    "upload_panel",
]
