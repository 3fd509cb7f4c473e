from holistic.inbox.models import InboxMessage
from holistic.privacy.declarations import PersonalData

PERSONAL_DATA = [PersonalData("inbox", InboxMessage, called="messages to and from coaches")]
