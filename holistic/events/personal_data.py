from holistic.events.models import Delivery, Event
from holistic.privacy.declarations import PersonalData

PERSONAL_DATA = [
    PersonalData("events", Event, omit=["subject"], called="events for apps"),
    PersonalData("webhook_deliveries", Delivery, "event__member"),
]
