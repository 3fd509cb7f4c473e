"""Importing these modules declares the app's tools."""

import routines.calendars.tools  # noqa: F401
