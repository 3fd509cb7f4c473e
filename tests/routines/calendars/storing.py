from datetime import date
from functools import partial

from holistic.accounts.members import member_transaction
from routines.calendars.ics_file import read_calendar
from routines.calendars.importing import store_calendars
from tests.routines.calendars.samples import calendar


def store(member, *parts, writing=None, replace=False):
    found = read_calendar(calendar(*parts), member.zone, date(2027, 1, 1))
    writing = writing or partial(member_transaction, member)
    return store_calendars(
        member=member, calendars=[("upload", found)], writing=writing, replace=replace
    )
