"""Prose as plain rules: a model fills a form for each sentence, and code checks and joins them."""
