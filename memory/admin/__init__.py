from memory.admin import facts, messages

__all__ = ["facts", "messages"]
