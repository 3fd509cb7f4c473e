"""The companion's tools for plans and the calendar. Importing the modules declares them."""

from routines.tools import calendar, plans  # noqa: F401
