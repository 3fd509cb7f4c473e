"""Which documents are worth a model call. Imports no Django."""
