import io
from datetime import UTC, date
from zoneinfo import ZoneInfo

from routines.plan_import.formats import read_plan
from routines.plan_import.importing import read_upload
from routines.plan_import.normalize import normalize
from routines.timing.local_time import MINUTE, zoned

DAY = date(2027, 1, 11)


def read_days(text, named=None, today=DAY):
    return read_upload(io.BytesIO(text.encode()), named=named, today=today)


def read_state(text):
    return normalize(read_plan(text), DAY, ZoneInfo("UTC"))


def minutes(part):
    """The start and end of a block or a task, counted from the day's midnight."""
    if part.span is None:
        return None
    return tuple((at - zoned(DAY, UTC)) // MINUTE for at in (part.starts_at, part.ends_at))
