from memory.api import chat, facts, messages, recall, tools

urlpatterns = [
    *chat.urlpatterns,
    *tools.urlpatterns,
    *facts.urlpatterns,
    *messages.urlpatterns,
    *recall.urlpatterns,
]
