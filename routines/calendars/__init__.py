"""A member's calendar: events coming in as busy time, and plans going out as a feed."""
