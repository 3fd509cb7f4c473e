from memory.tools import character, checklist, facts, recall, stories

__all__ = ["character", "checklist", "facts", "recall", "stories"]
