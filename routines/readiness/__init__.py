"""Readiness rules: a seed's verdict over a member's own notes sets a mode and raises a flag."""
