"""Noticing that a member may be in crisis, and meeting it."""
