"""Whether a member is getting better: what they did, what they measured, and if they stopped."""
