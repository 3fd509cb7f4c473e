"""The companion's way into the plan. It reaches the member in its context, and nobody else."""
