import pytest

from holistic.tables import TableError, has_time_of_day, read_dates


def read(*texts, order=None):
    moments = read_dates(enumerate(texts, start=2), column="when", order=order)
    return [moment.isoformat() for moment in moments.values()]


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2026-03-04", "2026-03-04T00:00:00"),
        ("2026/03/04", "2026-03-04T00:00:00"),
        ("20260304", "2026-03-04T00:00:00"),
        ("46085", "2026-03-04T00:00:00"),
        ("46085,965277778", "2026-03-04T23:10:00"),
        ("1772663400000", "2026-03-04T22:30:00+00:00"),
        ("4 Mar 2026", "2026-03-04T00:00:00"),
        ("March 4th, 2026", "2026-03-04T00:00:00"),
        ("04/04/2026", "2026-04-04T00:00:00"),
        ("14.03.26 22:30", "2026-03-14T22:30:00"),
        ("2026-03-04 12:14AM", "2026-03-04T00:14:00"),
        ("2026-03-04T22:30:00.000-05:00", "2026-03-04T22:30:00-05:00"),
        ("3/14/2026, 10:30 PM +0530", "2026-03-14T22:30:00+05:30"),
        ("2026/03/04 22:30 GMT+2", "2026-03-04T22:30:00+02:00"),
        ("2026/03/04 22:30 UTC", "2026-03-04T22:30:00+00:00"),
    ],
)
def test_spellings(text, moment):
    assert read(text, "") == [moment]


def test_the_column_or_the_caller_settles_the_order():
    assert read("03/04/2026", "25/04/2026")[0] == "2026-04-03T00:00:00"
    assert read("03/04/2026", "04/25/2026")[0] == "2026-03-04T00:00:00"
    assert read("03/04/2026", order="day_first") == ["2026-04-03T00:00:00"]


def test_an_unsettled_or_mixed_column_is_refused():
    with pytest.raises(TableError, match="'03/04/2026' in row 3 is ambiguous"):
        read("2026-01-30", "03/04/2026")
    with pytest.raises(TableError, match="mixes date orders"):
        read("25/04/2026", "04/25/2026")
    assert read("25/04/2026", order="month_first") == []
    assert len(read("25/04/2026", "26/04/2026", "04/27/2026", "28/04/2026")) == 3


@pytest.mark.parametrize(
    "text",
    ["soon", "March 2026", "22:30", "2026", "170101120012399", "31/02/2026", "03 04 2026",
     "2026-03-04 22:30 CST"],
)  # fmt: skip
def test_anything_else_is_no_date(text):
    assert read(text) == []


def test_a_bare_date_is_told_from_midnight():
    texts = ["2026-03-04", "4 Mar 2026", "2026-03-04 0:00", "4 Mar 2026 12 AM"]
    assert [has_time_of_day(text) for text in texts] == [False, False, True, True]
