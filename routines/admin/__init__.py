from routines.admin import activities, archetypes, calendars, plans, profiles, sleep, term_groups

__all__ = ["activities", "archetypes", "calendars", "plans", "profiles", "sleep", "term_groups"]
