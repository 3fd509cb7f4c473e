from django.urls import path

from holistic.safety.api import ReferralList

urlpatterns = [path("referrals", ReferralList.as_view())]
