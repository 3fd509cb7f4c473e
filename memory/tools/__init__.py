from memory.tools import facts, recall

__all__ = ["facts", "recall"]
