"""The day editor, the week view and the print page."""
