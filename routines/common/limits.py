"""Limits on a task that the tables, the planner and the editor all keep to."""

MIN_TASK_MINUTES = 5
MAX_TITLE = 200
MAX_TEXT = 2000
