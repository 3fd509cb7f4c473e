"""Activities worth doing, and which of them suit a member."""
