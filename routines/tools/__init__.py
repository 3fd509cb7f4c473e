"""The companion's tools for plans and the calendar. Importing the modules declares them."""

from routines.tools import calendar, commitments, plans  # noqa: F401
