"""The member page's panels that are edited in place, such as hours, commitments and trips."""

from routines.admin.life import (
    adopting,
    commitments,
    enrolments,
    events,
    hours,
    measurements,
    trips,
)

__all__ = ["adopting", "commitments", "enrolments", "events", "hours", "measurements", "trips"]
