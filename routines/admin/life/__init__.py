"""The member page's panels that are edited in place, such as hours, commitments and trips."""

from routines.admin.life import (  # noqa: F401
    adopting,
    commitments,
    enrolments,
    events,
    hours,
    measurements,
    trips,
)
