"""Imports a plan that was written elsewhere, as JSON, Markdown or prose."""
