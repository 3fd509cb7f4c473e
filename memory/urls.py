from django.urls import path

from memory.api import chat, facts, messages, recall, tools

urlpatterns = [
    path("user/<str:user_id>/chat", chat.ChatView.as_view()),
    path("user/<str:user_id>/chat/board", chat.BoardView.as_view()),
    path("attachments/<uuid:pk>", chat.AttachmentView.as_view(), name="attachment"),
    path("tools", tools.ToolListView.as_view()),
    path("user/<str:user_id>/tools/<str:name>", tools.ToolView.as_view()),
    path("user/<str:user_id>/facts", facts.FactsView.as_view()),
    path("facts/<int:pk>", facts.FactView.as_view()),
    path("user/<str:user_id>/messages", messages.MessagesView.as_view()),
    path("messages/<int:pk>", messages.MessageView.as_view()),
    path("user/<str:user_id>/recall", recall.RecallView.as_view()),
]
