"""Plans written before this product: JSON, JSON inside prose, and Markdown."""
