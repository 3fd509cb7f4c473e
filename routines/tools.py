"""Importing these modules declares the app's tools."""

import routines.calendars.tools
import routines.chat.tools  # noqa: F401
