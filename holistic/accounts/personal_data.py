from holistic.accounts.jobs import drop_stopped_rosters
from holistic.accounts.models import Coaching, MemberTag, StaffView
from holistic.privacy.declarations import PersonalData

PERSONAL_DATA = [
    PersonalData("coaches", Coaching, add=["coach__username"], called="links to their coaches"),
    PersonalData("tags", MemberTag, before_erasure=drop_stopped_rosters),
    PersonalData("staff_views", StaffView, called="entries in the log of staff views"),
]
