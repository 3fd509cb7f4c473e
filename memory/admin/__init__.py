from memory.admin import backstory, character, chat, checklist, facts, messages

__all__ = ["backstory", "character", "chat", "checklist", "facts", "messages"]
