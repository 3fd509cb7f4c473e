from memory.api import facts, messages, recall

urlpatterns = [*facts.urlpatterns, *messages.urlpatterns, *recall.urlpatterns]
