from django.urls import path

from holistic.inbox.api import InboxList, InboxMessageView, InboxRead

urlpatterns = [
    path("user/<str:user_id>/inbox", InboxList.as_view()),
    path("user/<str:user_id>/inbox/read", InboxRead.as_view()),
    path("inbox/<int:pk>", InboxMessageView.as_view()),
]
