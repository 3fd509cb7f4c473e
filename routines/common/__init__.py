"""Choices, limits and field types that several topics use. Nothing here imports a topic."""
