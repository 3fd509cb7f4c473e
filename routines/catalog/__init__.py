"""Activities worth doing, and the planner that makes a day of them with no model."""
