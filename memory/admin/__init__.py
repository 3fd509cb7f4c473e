from memory.admin import backstory, character, chat, checklist, facts, messages  # noqa: F401
