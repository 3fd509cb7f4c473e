from holistic.alerts.models import Alert
from holistic.privacy.declarations import PersonalData

PERSONAL_DATA = [PersonalData("alerts", Alert, omit=["evidence", "revision", "needs_email"])]
