from holistic.privacy.declarations import PersonalData
from holistic.safety.models import Referral

PERSONAL_DATA = [PersonalData("referrals", Referral, called="referrals to helplines")]
