"""Comparing models on the product's own jobs. It stands above the three apps."""
