from memory.admin import character, chat, checklist, facts, lore, messages

__all__ = ["character", "chat", "checklist", "facts", "lore", "messages"]
