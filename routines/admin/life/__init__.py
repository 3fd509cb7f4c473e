"""The member page's panels for a member's hours, commitments, events and trips."""

from routines.admin.life import adopting, commitments, events, hours, trips

__all__ = ["adopting", "commitments", "events", "hours", "trips"]
