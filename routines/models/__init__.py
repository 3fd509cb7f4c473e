from routines.models.activities import Activity
from routines.models.archetypes import Archetype
from routines.models.calendars import Calendar, CalendarDay, CalendarEvent, CalendarFeed
from routines.models.commitments import Commitment
from routines.models.constraints import ConstraintReview, MemberConstraint
from routines.models.measurements import Measurement
from routines.models.plans import Plan, PlanItem, PlanRevision, Quote, TimeBlock
from routines.models.profiles import Layout, LayoutBlock, Profile
from routines.models.programmes import Enrolment, Programme
from routines.models.readiness import Assessment, ReadinessRule
from routines.models.sleep import Sleep, SleepImport
from routines.models.subscriptions import Subscription
from routines.models.terms import Term
from routines.models.trips import Trip

__all__ = [
    "Activity",
    "Archetype",
    "Assessment",
    "Calendar",
    "CalendarDay",
    "CalendarEvent",
    "CalendarFeed",
    "Commitment",
    "ConstraintReview",
    "Enrolment",
    "Layout",
    "LayoutBlock",
    "Measurement",
    "MemberConstraint",
    "Plan",
    "PlanItem",
    "PlanRevision",
    "Profile",
    "Programme",
    "Quote",
    "ReadinessRule",
    "Sleep",
    "SleepImport",
    "Subscription",
    "Term",
    "TimeBlock",
    "Trip",
]
