from routines.models.activities import Activity
from routines.models.archetypes import Archetype
from routines.models.calendars import CalendarEvent, CalendarFeed
from routines.models.plans import Plan, PlanItem, PlanRevision, TimeBlock
from routines.models.profiles import Layout, LayoutBlock, Profile
from routines.models.sleep import Sleep
from routines.models.term_groups import TermGroup

__all__ = [
    "Activity",
    "Archetype",
    "CalendarEvent",
    "CalendarFeed",
    "Layout",
    "LayoutBlock",
    "Plan",
    "PlanItem",
    "PlanRevision",
    "Profile",
    "Sleep",
    "TermGroup",
    "TimeBlock",
]
