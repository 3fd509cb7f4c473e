"""Finding relevant documents that match no keyword. Imports no Django, but loads numpy."""
