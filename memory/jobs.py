"""Importing a module declares its jobs."""

from memory import extraction, message_import, selfies, turns, upkeep

__all__ = ["extraction", "message_import", "selfies", "turns", "upkeep"]
