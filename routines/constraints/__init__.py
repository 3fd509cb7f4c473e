"""Constraints: a member's words, the limits that they give, and what those allow."""

NOTICE = (
    "This is not medical advice. Suggestions keep to these limits. Other tasks are only flagged, "
    "by the words that the table of terms knows, so a task with no flag may still break one."
)
