"""Recall ranking: pure code over texts, dates and vectors. Nothing here imports Django."""
