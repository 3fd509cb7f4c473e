"""Importing these modules declares the app's jobs and schedules."""

import routines.planning.jobs
import routines.planning.tomorrow  # noqa: F401
