from routines.admin import activities, archetypes, plans, profiles, term_groups

__all__ = ["activities", "archetypes", "plans", "profiles", "term_groups"]
